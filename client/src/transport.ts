import { closeError, type ErrorCode, malformed, UmpireError, wrap } from "./errors.ts";
import type { Socket } from "./options.ts";
import * as wire from "./protocol.ts";
import { Reader } from "./reader.ts";
import { Writer } from "./writer.ts";

const POLL_MS = 250;
/** The last of a silence is timed apart: when a page that was busy goes on, its timers may run before its messages. */
const CONFIRM_MS = 1000;
/** While a sync comes in parts: how much more silence is allowed, and how often the server is told that they arrive. */
const PART_MS = 10000;
const REPORT_MS = 1000;
/** How long a malformed message waits to be explained by the end of its link. */
const MALFORMED_MS = 1000;

/** Who a transport reports to, until it is closed. */
export interface Receiver {
  /** Milliseconds. */
  now(): number;
  /** How many milliseconds of silence end the link. */
  patience(): number;
  opened(): void;
  /** Takes a whole welcome, redirect, notice or sync, after its first byte. */
  message(kind: number, r: Reader): void;
  /** Is told, after each message and then each POLL_MS, how long the silence is beyond what the server announced. */
  quiet(ms: number): void;
  /** The link is of no more use. `code` is what happened to it, where `error` may have a code of the game's. */
  hungUp(error: UmpireError, code: ErrorCode): void;
}

/** One socket. It joins the parts of syncs, times the server's silence, and works out why the link ended. */
export class Transport {
  readonly #socket: Socket;
  readonly #stats: { bytesSent: number; bytesReceived: number };
  /** Gone once the socket is given up. It may still speak then, and is ignored. */
  #receiver: Receiver | undefined;
  #farewell: wire.Farewell | undefined;
  /**
   * Set once the socket has delivered a malformed message. A proxy that writes its close frame into the middle of
   * another frame makes one, so if the link is lost next it is resumed. If the link lives on, the server is at fault.
   */
  #malformed: UmpireError | undefined;
  #poller: ReturnType<typeof setTimeout> | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;
  /** Of the next sync. */
  #parts = new Writer();
  #reportedAt = 0;
  /** How much longer than usual the server has said that the next sync may take. */
  #waitMs = 0;
  /** What the socket last reported. */
  #latest!: () => void;
  /** Set during a pause: what the socket has reported since, in order. */
  #queue: (() => void)[] | undefined;

  /** It adds its traffic to `stats`. */
  constructor(socket: Socket, receiver: Receiver, stats: { bytesSent: number; bytesReceived: number }) {
    this.#socket = socket;
    this.#receiver = receiver;
    this.#stats = stats;
    this.watch();
    let fault = "";
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.#receiver?.opened());
    socket.addEventListener("message", ({ data }) => this.#inTurn(() => this.#receive(data)));
    socket.addEventListener("close", ({ code, reason }) =>
      this.#inTurn(() => this.#closed(closeError(code, reason || fault))),
    );
    // A close follows an error at once, except for a socket that Chrome's connect-src blocks. Only Node says why.
    socket.addEventListener("error", (event) => {
      fault = (event as { message?: string }).message ?? "";
      if (this.#receiver) setTimeout(() => this.#closed(closeError(1006, fault)));
    });
  }

  /** Bytes that were sent and that the network has yet to take. */
  get unsent(): number {
    return this.#socket.bufferedAmount ?? 0;
  }

  send(message: Uint8Array<ArrayBuffer>): void {
    if ((this.#socket.readyState ?? 1) > 1) return; // It is closing: a browser would drop this, and log an error.
    this.#stats.bytesSent += message.length;
    this.#socket.send(message);
  }

  /** Gives up the socket. With no code, the server takes it for a lost link and keeps the seat. */
  close(code?: number): void {
    this.#receiver = undefined;
    this.watch();
    this.#socket.close(code);
  }

  /**
   * Times the server's silence from now. Each message sets new timers, because in a hidden tab Chrome runs an interval,
   * or a chain of five timers, only once a minute. For that reason too a hidden tab takes no second timer to confirm.
   */
  watch(): void {
    clearTimeout(this.#poller);
    clearTimeout(this.#watchdog);
    if (!this.#receiver) return;
    // The polls are counted and the clock is not read, so that time in which the page was busy is not silence.
    const pollLater = (quietMs: number) => {
      this.#poller = setTimeout(() => {
        pollLater(quietMs + POLL_MS);
        this.#receiver?.quiet(quietMs);
      }, POLL_MS);
    };
    pollLater(POLL_MS - this.#waitMs);
    const patience = this.#malformed ? MALFORMED_MS : this.#receiver.patience() + this.#waitMs;
    const lose = () =>
      this.#end(this.#malformed ?? new UmpireError("lost", `the server has been silent for ${patience / 1000} s`));
    const confirm = () => {
      this.#watchdog = setTimeout(lose, CONFIRM_MS);
    };
    this.#watchdog = globalThis.document?.hidden
      ? setTimeout(lose, patience)
      : setTimeout(confirm, patience - CONFIRM_MS);
  }

  /** Holds the message that is being delivered, and all that follows, and delivers them once a promise resolves. */
  async pause(until: Promise<void>): Promise<void> {
    const queue = [this.#latest];
    this.#queue = queue;
    await until;
    this.#queue = undefined;
    for (const task of queue) this.#inTurn(task);
  }

  #inTurn(task: () => void): void {
    this.#latest = task;
    if (this.#queue) this.#queue.push(task);
    else if (this.#receiver) task();
  }

  #receive(data: unknown): void {
    if (this.#malformed) {
      this.#end(this.#malformed);
      return;
    }
    try {
      if (typeof data === "string") malformed("it is text");
      this.#read(new Reader(new Uint8Array(data as ArrayBuffer)));
      this.#receiver?.quiet(0);
    } catch (cause) {
      const error = wrap(cause, "protocol", "the server sent a malformed message");
      if (error.code === "protocol") this.#malformed = error;
      else this.#end(error);
    }
    this.watch();
  }

  #read(r: Reader): void {
    this.#stats.bytesReceived += r.data.length;
    const kind = r.byte();
    if (kind === wire.FAREWELL) this.#farewell = r.json() as wire.Farewell;
    else if (kind === wire.WAIT) this.#waitMs = Number((r.json() as wire.Wait).ms) || 0;
    else if (kind === wire.PART) this.#part(r);
    else if (kind === wire.SYNC || kind === wire.FULL_SYNC) {
      const whole = this.#parts.raw(r.data.subarray(1)).take();
      this.#parts = new Writer(); // A large one's buffer is not kept.
      this.#waitMs = 0;
      this.#receiver?.message(kind, new Reader(whole));
    } else this.#receiver?.message(kind, r);
  }

  /** Keeps a part of a large sync. A ping that asks for no pong tells the server that they are getting through. */
  #part(r: Reader): void {
    const now = (this.#receiver as Receiver).now();
    this.#parts.raw(r.data.subarray(1));
    this.#waitMs = PART_MS;
    if (now - this.#reportedAt < REPORT_MS) return;
    this.#reportedAt = now;
    this.send(Uint8Array.of(wire.OP_PING, 0));
  }

  /** The close code decides what happens next. A farewell only changes what the game is told. */
  #closed(error: UmpireError): void {
    const { code, message } = error;
    const farewell = this.#farewell;
    if (code === "lost") this.#end(error);
    else if (this.#malformed && code !== "incompatible") this.#end(this.#malformed);
    else this.#end(new UmpireError(farewell?.code || code, farewell?.message || message, farewell), code);
  }

  #end(error: UmpireError, code = error.code): void {
    this.#receiver?.hungUp(error, code);
  }
}
