import { address } from "./address.ts";
import { closeError, type ErrorCode, malformed, UmpireError, wrap } from "./errors.ts";
import { Listeners, Mailbox } from "./listeners.ts";
import type { JoinOptions, Socket } from "./options.ts";
import { onPage } from "./page.ts";
import * as wire from "./protocol.ts";
import { Reader } from "./reader.ts";
import { Reloader } from "./reload.ts";
import { type Seat, SeatStore } from "./seat.ts";
import { type Host, Session } from "./session.ts";
import { utf8, Writer } from "./writer.ts";

/** Whether a room is live, is taking its seat back, or has ended for good. */
export type Status = "connected" | "reconnecting" | "closed";

const POLL_MS = 250;
const SILENCE_MS = 5000;
const HANDSHAKE_MS = 15000;
/** The last of a silence is timed apart: when a page that was busy goes on, its timers may run before its messages. */
const CONFIRM_MS = 1000;
/** While a sync comes in parts: how much more silence is allowed, and how often the server is told that they arrive. */
const PART_MS = 10000;
const REPORT_MS = 1000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const MAX_REDIRECTS = 4;
/** A killed server draws redirects until its lease ends, which is within this. */
const REJOIN_MS = 5000;
const REJOIN_GAP_MS = 1000;
/** How often a refreshed page tries again for its seat, when a server took the hello and gave no verdict. */
const SEAT_RETRIES = 3;
/** What ends a try at resuming and leaves the seat, and its token, as they were. */
const PASSING = ["lost", "timeout", "unavailable"];
/** What a refreshed page is told of its seat, where any other refusal has it join anew. */
const EXPELLED = ["kicked", "banned"];
/** How long a malformed message waits to be explained by the end of its link. */
const MALFORMED_MS = 1000;
const CLOSE_LEFT = 1000;
const CLOSE_PROTOCOL = 4000;

/** Keeps a session connected: the handshake, redirects, the watchdog and resuming. @internal */
export class Connection {
  readonly onStatus = new Listeners<[Status, UmpireError | undefined]>();
  readonly onNotice = new Mailbox<[wire.Notice]>();
  /** Settles when the first full state is in. */
  readonly joined: Promise<Session>;
  status: Status = "reconnecting";
  error: UmpireError | undefined;
  bytesSent = 0;
  bytesReceived = 0;

  readonly #options: JoinOptions;
  readonly #home: string;
  readonly #now: () => number;
  readonly #ended = new AbortController();
  readonly #store: SeatStore | undefined;
  readonly #reloader: Reloader | undefined;
  #settle!: { resolve(session: Session): void; reject(error: UmpireError): void };
  #session: Session | undefined;
  #seat: Seat | undefined;
  #socket: Socket | undefined;
  #url = "";
  #welcomed = false;
  /** The server has said that it will stop, so a game that closes the room does so ahead of that. */
  #draining = false;
  #farewell: wire.Farewell | undefined;
  /**
   * Set once the socket has delivered a malformed message. A proxy that writes its close frame into the middle of
   * another frame makes one, so if the link is lost next it is resumed. If the link lives on, the server is at fault.
   */
  #malformed: { error: UmpireError; deadline: ReturnType<typeof setTimeout> } | undefined;
  #redirects = 0;
  #poller: ReturnType<typeof setTimeout> | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;
  /** Of the next sync. */
  #parts = new Writer();
  #reportedAt = 0;
  /** How much longer than usual the server has said that the next sync may take. */
  #waitMs = 0;
  #droppedAt = 0;
  #retries = 0;
  #seatRetries = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(url: string | URL | undefined, options: JoinOptions) {
    const { signal } = this.#ended;
    this.#options = options;
    this.#home = address("ws", url).href;
    this.#now = options.now ?? (() => performance.now());
    this.joined = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // The server forgets what was acknowledged, so the next page cannot have what this one has yet to draw.
    onPage("pagehide", signal, () => this.#session?.scene.agenda.flush());
    if (options.resume !== false)
      this.#store = new SeatStore(this.#home, options, signal, () => this.#session?.applied);
    if (options.reload && globalThis.document) this.#reloader = new Reloader(this.#home, options.type, this.#now);
    this.#seat = this.#store?.take();
    onPage("online", signal, () => this.#retryNow());
    // A page that the browser thaws has messages waiting.
    onPage("resume", signal, () => this.#watch());
    const abort = () => this.#session?.scene.joined || this.#close(new UmpireError("left", "joining was cancelled"));
    options.signal?.addEventListener("abort", abort, { signal });
    if (options.signal?.aborted) abort();
    else this.#connect();
  }

  leave(): void {
    this.#session?.stepper.flush();
    this.#close(new UmpireError("left", "the client left the room"));
  }

  #retryNow(): void {
    if (this.#retry !== undefined) this.#connect();
  }

  #connect(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#redirects = 0;
    this.#dial(this.#seat?.url ?? this.#home);
  }

  /** Gets the token first, since a server waits only so long for the hello. A resume needs none. */
  async #dial(url: string, ticket?: string): Promise<void> {
    let token = this.#seat ? undefined : this.#options.token;
    try {
      if (typeof token === "function") token = await token();
    } catch (cause) {
      this.#close(wrap(cause, "unauthorized", "cannot get a token"));
      return;
    }
    if (this.status !== "closed") this.#open(url, token, ticket);
  }

  #open(url: string, token: string | undefined, ticket: string | undefined): void {
    this.#url = url;
    this.#welcomed = false;
    this.#farewell = undefined;
    this.#waitMs = 0;
    this.#parts = new Writer();
    let socket: Socket;
    try {
      socket = this.#options.socket?.(url, wire.SUBPROTOCOL) ?? new WebSocket(url, wire.SUBPROTOCOL);
    } catch (cause) {
      this.#close(wrap(cause, "unreachable", `cannot open ${url}`));
      return;
    }
    this.#socket = socket;
    this.#watch();
    socket.binaryType = "arraybuffer";
    // A socket that has been given up may still speak, and is ignored.
    const live = () => this.#socket === socket;
    socket.addEventListener("open", () => live() && this.#send(this.#hello(token, ticket)));
    socket.addEventListener("message", ({ data }) => live() && this.#receive(data));
    // Going on from the close of a socket that never answered ends a chain of timers: see #watch.
    socket.addEventListener("close", ({ code, reason }) =>
      live() ? this.#closed(closeError(code, reason)) : this.#retryNow(),
    );
  }

  /** The close code decides what happens next. A farewell only changes what the game is told. */
  #closed(error: UmpireError): void {
    if (this.#malformed && error.code !== "lost" && error.code !== "incompatible") {
      this.#close(this.#malformed.error);
      return;
    }
    const farewell = error.code === "lost" ? undefined : this.#farewell;
    const told = farewell ? new UmpireError(farewell.code || error.code, farewell.message || error.message) : error;
    this.#lose(told, error.code);
  }

  /** What the page is built for. Once it has played, that is what it was welcomed with. */
  get #build(): Pick<JoinOptions, "type" | "schema" | "version"> & { protocol: number } {
    const welcome = this.#session?.welcome;
    const { type, schema, version } = welcome ? { ...welcome, schema: welcome.fingerprint } : this.#options;
    return { protocol: wire.VERSION, type, schema, version: version || undefined };
  }

  #hello(token: string | undefined, ticket: string | undefined): Uint8Array<ArrayBuffer> {
    const { room, invite, create, private: hidden, filter, spectate, options } = this.#options;
    const hello = {
      ...this.#build,
      ...{ room, invite, create, private: hidden, filter, spectate, options },
      token,
      resume: this.#seat?.token,
      tick: this.#session?.applied ?? this.#seat?.tick,
      nextCall: this.#session?.requests.nextCall,
      ticket,
    };
    return utf8(JSON.stringify(hello));
  }

  #send(message: Uint8Array<ArrayBuffer>): void {
    this.bytesSent += message.length;
    this.#socket?.send(message);
  }

  #receive(data: unknown): void {
    if (this.#malformed) {
      this.#close(this.#malformed.error);
      return;
    }
    try {
      if (typeof data === "string") malformed("it is text");
      const r = new Reader(new Uint8Array(data as ArrayBuffer));
      this.bytesReceived += r.data.length;
      const kind = r.byte();
      if (kind === wire.NOTICE) this.#notice(r.json() as wire.Notice);
      else if (kind === wire.FAREWELL) this.#farewell = r.json() as wire.Farewell;
      else if (kind === wire.WAIT) this.#waitMs = Number((r.json() as wire.Wait).ms) || 0;
      else if (this.#welcomed && kind === wire.PART) this.#part(r);
      else if (this.#welcomed && (kind === wire.SYNC || kind === wire.FULL_SYNC)) this.#sync(r, kind);
      else if (!this.#welcomed && kind === wire.WELCOME) this.#welcome(r.json() as wire.Welcome);
      else if (!this.#welcomed && kind === wire.REDIRECT) this.#redirect(r.json() as wire.Redirect);
      else malformed(`bad kind ${kind}`);
    } catch (cause) {
      const error = wrap(cause, "protocol", "the server sent a malformed message");
      if (error.code !== "protocol") this.#close(error);
      else this.#malformed = { error, deadline: setTimeout(() => this.#close(error), MALFORMED_MS) };
    }
    this.#watch();
  }

  #notice(notice: wire.Notice): void {
    this.#draining ||= notice.kind === "drain";
    this.onNotice.post([notice]);
  }

  #welcome(welcome: wire.Welcome): void {
    if (welcome.protocol !== wire.VERSION) {
      const versions = `the server speaks protocol ${welcome.protocol} and this client ${wire.VERSION}`;
      throw new UmpireError("incompatible", `${versions}: reload the page, or update the SDK`);
    }
    this.#session?.resume(welcome);
    const { immediate } = this.#options;
    const host: Host = {
      now: () => this.#now() / 1000,
      send: (update) => this.#send(update),
      unsent: () => this.#socket?.bufferedAmount ?? 0,
      immediate,
    };
    this.#session ??= new Session(host, welcome);
    this.#welcomed = true;
    this.#reloader?.accepted(JSON.stringify(this.#build));
    if (welcome.final) return; // It has no token, and the old one is needed again if its sync or its close is lost.
    this.#seat = this.#store && welcome.resume ? { url: this.#url, token: welcome.resume } : undefined;
    if (this.#seat) this.#store?.save(this.#seat, welcome);
  }

  #redirect({ url, ticket }: wire.Redirect): void {
    this.#redirects++;
    if (this.#redirects > MAX_REDIRECTS) throw new UmpireError("redirected", "too many redirects");
    const next = address("ws", url, this.#url).href;
    this.#hangUp();
    this.#dial(next, ticket);
  }

  /** Keeps a part of a large sync. A ping that asks for no pong tells the server that they are getting through. */
  #part(r: Reader): void {
    this.#parts.raw(r.data.subarray(1));
    this.#waitMs = PART_MS;
    if (this.#now() - this.#reportedAt < REPORT_MS) return;
    this.#reportedAt = this.#now();
    this.#send(Uint8Array.of(wire.OP_PING, 0));
  }

  #sync(r: Reader, kind: number): void {
    const session = this.#session as Session;
    this.#waitMs = 0;
    const whole = this.#parts.raw(r.data.subarray(1)).take();
    this.#parts = new Writer(); // A large one's buffer is not kept.
    session.sync(new Reader(whole), kind === wire.FULL_SYNC);
    if (this.status !== "reconnecting" || session.welcome.final) return;
    this.#retries = 0;
    this.#settle.resolve(session);
    this.#setStatus("connected", undefined);
  }

  /**
   * Times the server's silence from now, if there is a socket. Each message sets new timers, because in a hidden tab Chrome runs an interval,
   * or a chain of five timers, only once a minute. For that reason too a hidden tab takes no second timer to confirm.
   */
  #watch(): void {
    clearTimeout(this.#poller);
    clearTimeout(this.#watchdog);
    if (!this.#socket) return;
    const pollLater = () => {
      this.#poller = setTimeout(() => {
        this.#session?.poll();
        pollLater();
      }, POLL_MS);
    };
    pollLater();
    const patience = (this.#session?.scene.joined ? SILENCE_MS : HANDSHAKE_MS) + this.#waitMs;
    const lose = () => this.#lose(new UmpireError("lost", `the server has been silent for ${patience / 1000} s`));
    const confirm = () => {
      this.#watchdog = setTimeout(lose, CONFIRM_MS);
    };
    this.#watchdog = globalThis.document?.hidden
      ? setTimeout(lose, patience)
      : setTimeout(confirm, patience - CONFIRM_MS);
  }

  /** Gives up the socket. With no code, the server takes it for a lost link and keeps the seat. */
  #hangUp(code?: number): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#watch();
    clearTimeout(this.#malformed?.deadline);
    this.#malformed = undefined;
    socket?.close(code);
  }

  #lose(error: UmpireError, code = error.code): void {
    this.#hangUp();
    const session = this.#session;
    // A welcome gave the seat back, so the server's grace starts anew, even if no state followed.
    if (this.#welcomed) this.#droppedAt = this.#now();
    if (!session) this.#failToJoin(error, code);
    else if (!PASSING.includes(code) || !this.#seat) this.#close(error, code);
    else if (this.#retries && this.#now() - this.#droppedAt > session.welcome.resumeMs) {
      this.#close(new UmpireError("lost", `cannot resume: ${error.message}`));
    } else if (this.#retries && !this.#welcomed && !this.#redirects && this.#url !== this.#home) {
      this.#dial(this.#home); // Another server may know what became of the room's.
    } else {
      if (!this.#retries) this.#droppedAt = this.#now();
      const ceiling = Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#retries++);
      this.#retry = setTimeout(() => this.#connect(), (ceiling * (1 + Math.random())) / 2);
      session.disconnect();
      if (this.status === "connected") this.#setStatus("reconnecting", error);
    }
  }

  #failToJoin(error: UmpireError, code: ErrorCode): void {
    if (this.#seat && PASSING.includes(code) && this.bytesSent && this.#seatRetries < SEAT_RETRIES) {
      this.#seatRetries++;
      this.#retry = setTimeout(() => this.#connect(), FIRST_RETRY_MS);
    } else if (this.#seat && !EXPELLED.includes(code)) {
      // The seat that an earlier page left has gone, or is another build's, so join as if there had been none.
      this.#seat = undefined;
      this.#store?.clear();
      this.#connect();
    } else if (code === "lost" && this.#redirects && (!this.#retries || this.#now() - this.#droppedAt < REJOIN_MS)) {
      if (!this.#retries) this.#droppedAt = this.#now();
      this.#retries++;
      this.#retry = setTimeout(() => this.#connect(), REJOIN_GAP_MS);
    } else if (code === "lost") {
      const advice = "check that the server is running and allows this page's origin";
      this.#close(new UmpireError("unreachable", `cannot join ${this.#url}: ${error.message}; ${advice}`));
    } else this.#close(error, code);
  }

  #close(cause: UmpireError, code = cause.code): void {
    this.#hangUp(code === "protocol" ? CLOSE_PROTOCOL : CLOSE_LEFT);
    this.#session?.disconnect();
    if (this.status === "closed") return; // Perhaps just now, by a callback that left.
    clearTimeout(this.#retry);
    this.#ended.abort();
    this.#store?.clear();
    const error = this.#reloadFor(cause, code) ?? cause;
    this.#session?.requests.abandon(error);
    this.#settle.reject(error);
    this.#setStatus("closed", error);
  }

  /** If a deploy ended the connection and the page may reload, sees to that and returns what to tell the player. */
  #reloadFor(cause: UmpireError, code: ErrorCode): UmpireError | undefined {
    if (code === "incompatible") return this.#reloader?.refused(JSON.stringify(this.#build), cause);
    if (code === "shutdown" || (code === "room-closed" && this.#draining)) return this.#reloader?.stopped(cause);
    return undefined;
  }

  #setStatus(status: Status, error: UmpireError | undefined): void {
    this.status = status;
    this.error = error;
    this.onStatus.emit(status, error);
  }
}
