import type { JoinOptions, Socket } from "../options.ts";
import { FULL_SYNC, PART, SYNC, WAIT } from "../protocol.ts";

/** The kind of the message that answers a cue with a new serial. */
const CUED = 9;

/** All that a watching client tells the server. Each replaces the last. */
export interface Cue {
  serial: number;
  tick: number;
  view: [index: number, generation: number];
  until: number;
}

const encode = (text: string) => new TextEncoder().encode(text);
const decode = (data: Uint8Array) => JSON.parse(new TextDecoder().decode(data));

/** Stands between the SDK and its socket. Once `onArrival` is set it holds the syncs, until they are due. */
export class Feed {
  /** Is told of each sync that has been queued, and with its serial of each answer to a cue. */
  onArrival: ((serial?: number) => void) | undefined;
  /** Milliseconds on the SDK's clock, which is the page's own until this is set. */
  played: number | undefined;
  /** Messages that wait, of syncs and their parts. */
  queue: ArrayBuffer[] = [];

  readonly #id: string;
  readonly #options: JoinOptions;
  #socket: Socket | undefined;
  #listener: ((event: { data: unknown }) => void) | undefined;

  constructor(id: string, options: JoinOptions) {
    this.#id = id;
    this.#options = options;
  }

  readonly now = (): number => this.played ?? this.realNow();

  realNow(): number {
    return this.#options.now?.() ?? performance.now();
  }

  readonly open = (url: string, protocol: string): Socket => {
    const socket: Socket = this.#options.socket?.(url, protocol) ?? new WebSocket(url, protocol);
    let greeted = false;
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    return {
      binaryType: socket.binaryType,
      // The first message is the hello. The rest are a player's, and of no use to a replay.
      send: (data) => {
        if (!greeted) socket.send(encode(JSON.stringify({ ...decode(data), replay: this.#id })));
        greeted = true;
      },
      close: (code, reason) => socket.close(code, reason),
      addEventListener: (type: string, listener: (event: never) => void) => {
        if (type !== "message") return socket.addEventListener(type as "open", listener as never);
        this.#listener = listener as never;
        socket.addEventListener("message", ({ data }) => socket === this.#socket && this.#receive(data as ArrayBuffer));
      },
    };
  };

  cue(cue: Cue): void {
    if ((this.#socket?.readyState ?? 1) === 1) this.#socket?.send(encode(JSON.stringify(cue)));
  }

  /** Gives the SDK a message. */
  deliver(data: ArrayBuffer): void {
    this.#listener?.({ data });
  }

  /** Keeps the SDK from taking the time until the next sync for a lost link. */
  excuseSilence(): void {
    this.deliver(encode(`${String.fromCharCode(WAIT)}{"ms":1e9}`).buffer);
  }

  #receive(data: ArrayBuffer): void {
    const bytes = new Uint8Array(data);
    if (this.onArrival && bytes[0] === CUED) this.onArrival(decode(bytes.subarray(1)).serial);
    else if (this.onArrival && [SYNC, FULL_SYNC, PART].includes(bytes[0])) {
      this.queue.push(data);
      this.onArrival();
    } else this.deliver(data);
  }
}
