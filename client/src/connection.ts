import { address } from "./address.ts";
import { BUILD } from "./build.ts";
import { type ErrorCode, malformed, UmpireError, wrap } from "./errors.ts";
import { guestKey } from "./guest.ts";
import { Listeners, Mailbox } from "./listeners.ts";
import type { JoinOptions, Socket } from "./options.ts";
import { onPage } from "./page.ts";
import * as wire from "./protocol.ts";
import type { Reader } from "./reader.ts";
import { type Seat, SeatStore } from "./seat.ts";
import { type Host, Session } from "./session.ts";
import { type Receiver, Transport } from "./transport.ts";
import { utf8 } from "./writer.ts";

/** Whether a room is live, is taking its seat back, or has ended for good. */
export type Status = "connected" | "reconnecting" | "closed";

/** A sync that is later than this has stalled. The next poll finds that out, after 750 ms at the usual rates. */
const STALL_MS = 500;
const SILENCE_MS = 5000;
const HANDSHAKE_MS = 15000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const MAX_REDIRECTS = 4;
/** How long a join tries again for a saved seat, or after a redirect: a killed server draws those until its lease ends. */
const REJOIN_MS = 5000;
const REJOIN_GAP_MS = 1000;
/** What ends a try at resuming and leaves the seat, and its token, as they were. */
const PASSING = ["lost", "timeout", "unavailable"];
/** What a refreshed page is told of its seat, where any other refusal has it join anew. */
const EXPELLED = ["kicked", "banned"];
/** Why a room that was put away closes its links. Its server holds a resume until the room is back, so the first need not wait. */
const RESTARTING = "the server is restarting";
/** Is in the token of a seat that outlives its server. */
const KEPT = "~";
const CLOSE_LEFT = 1000;
const CLOSE_PROTOCOL = 4000;

/** Gets a seat and keeps it, over one transport after another: the handshake, redirects and resuming. @internal */
export class Connection {
  readonly onStatus = new Listeners<[Status, UmpireError | undefined]>();
  readonly onStall = new Listeners<[boolean]>();
  readonly onNotice = new Mailbox<[wire.Notice]>();
  /** Settles when the first full state is in. */
  readonly joined: Promise<Session>;
  readonly stats = { bytesSent: 0, bytesReceived: 0 };
  status: Status = "reconnecting";
  stalled = false;
  error: UmpireError | undefined;
  /** The server's mount. */
  readonly home: string;

  readonly #options: JoinOptions;
  /** `home`, with no query and no slash at its end. */
  readonly #mount: string;
  readonly #now: () => number;
  readonly #ended = new AbortController();
  readonly #store: SeatStore | undefined;
  #settle!: { resolve(session: Session): void; reject(error: UmpireError): void };
  #session: Session | undefined;
  /** The plugins that were loaded because the page lacked one. */
  #loaded: Host["plugins"];
  #seat: Seat | undefined;
  /** Whether the seat is one that an earlier page left. */
  #inherited = false;
  /** The guest's key that the last hello carried. */
  #guest: string | undefined;
  #transport: Transport | undefined;
  #url = "";
  #welcomed = false;
  #redirects = 0;
  #droppedAt = 0;
  #retries = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(home: string, options: JoinOptions) {
    const { signal } = this.#ended;
    this.#options = options;
    this.home = home;
    this.#mount = home.replace(/\/*(\?.*)?$/, "");
    this.#now = options.now ?? (() => performance.now());
    this.joined = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    if (options.resume !== false) this.#store = new SeatStore(home, options);
    onPage("pagehide", signal, () => {
      // The server forgets what was acknowledged, so the next page cannot have what this one has yet to draw.
      this.#session?.scene.agenda.flush();
      this.#store?.release(this.#session?.applied);
    });
    onPage("pageshow", signal, (event) => (event as PageTransitionEvent).persisted && this.#return());
    onPage("online", signal, () => this.#retryNow());
    // A page that the browser thaws has messages waiting.
    onPage("resume", signal, () => this.#transport?.watch());
    options.signal?.addEventListener("abort", () => this.#cancel(), { signal });
    if (options.signal?.aborted) this.#cancel();
    else this.#start();
  }

  leave(): void {
    this.#session?.stepper.flush();
    this.#close(new UmpireError("left", "the client left the room"));
  }

  /** Joins, in the seat that an earlier page left if there is one. */
  #start(): void {
    this.#seat = this.#store?.take();
    this.#inherited = !!this.#seat;
    this.#retries = 0;
    this.#connect();
  }

  /** Gives up joining. A seat that an earlier page left is put back for the next join. */
  #cancel(): void {
    if (this.#session?.scene.joined) return;
    if (this.#inherited) {
      this.#hangUp();
      this.#store?.release();
    }
    this.#close(new UmpireError("left", "joining was cancelled"));
  }

  /** Goes on in a page that the Back button has brought back. Its socket may have died, or been replaced, unseen. */
  #return(): void {
    const error = new UmpireError("lost", "the page was away");
    const saved = this.#store?.reclaim();
    if (saved && saved.token !== this.#seat?.token) {
      // Another page has played in the seat, so the server no longer knows which of this one's calls have run.
      this.#seat = saved;
      this.#session?.requests.abandon(error);
    }
    this.#retries = 0;
    if (this.#session && this.#seat) this.#lose(error);
    this.#retryNow();
  }

  #retryNow(): void {
    if (this.#retry !== undefined) this.#connect();
  }

  #retryIn(ms: number): void {
    this.#retries++;
    this.#retry = setTimeout(() => this.#connect(), ms);
  }

  #connect(): void {
    this.#redirects = 0;
    const offered = this.#options.move?.url;
    this.#dial(this.#seat?.url ?? (offered ? address(offered, this.#mount) : this.home));
  }

  /** Gets the token first, since a server waits only so long for the hello. A resume needs none. */
  async #dial(url: string, ticket?: string): Promise<void> {
    this.#hangUp();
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
    const receiver: Receiver = {
      now: this.#now,
      patience: () => (this.#session?.scene.joined ? SILENCE_MS : HANDSHAKE_MS),
      opened: () => this.#transport?.send(this.#hello(token, ticket)),
      message: (kind, r) => this.#receive(kind, r),
      quiet: (ms) => this.#quiet(ms),
      hungUp: (error, code) => (code === "protocol" ? this.#close(error) : this.#lose(error, code)),
    };
    try {
      const socket: Socket = this.#options.socket?.(url, wire.SUBPROTOCOL) ?? new WebSocket(url, wire.SUBPROTOCOL);
      // Going on from the close of a socket that was given up ends a chain of timers: see Transport.watch.
      socket.addEventListener("close", () => this.#retryNow());
      this.#transport = new Transport(socket, receiver, this.stats);
    } catch (cause) {
      const advice = globalThis.WebSocket || this.#options.socket ? "" : " without the socket option";
      this.#close(wrap(cause, "unreachable", `cannot open ${url}${advice}`));
    }
  }

  #hello(token: string | undefined, ticket: string | undefined): Uint8Array<ArrayBuffer> {
    const { room, invite, create, private: hidden, filter, spectate, rejoin, resume, options } = this.#options;
    const session = this.#session;
    // Once the page has played, it is built for what it was welcomed with.
    const { type, schema, version } = session
      ? { ...session.welcome, schema: session.welcome.fingerprint }
      : this.#options;
    // A seat has progress if another page was the last to play in it.
    const progress = this.#seat?.progress;
    // A resume goes wherever its token says, so it carries no other secret.
    this.#guest = this.#seat ? undefined : guestKey(this.#mount, this.#options);
    const hello = {
      ...{ protocol: wire.VERSION, type, schema, version: version || undefined },
      ...{ room, invite, create, private: hidden, filter, spectate, rejoin, options, token, ticket },
      guest: this.#guest,
      move: this.#options.move?.ticket,
      fresh: resume === false || undefined,
      resume: this.#seat?.token,
      ...(progress ?? session?.applied),
      nextCall: progress ? undefined : session?.requests.nextCall,
    };
    return utf8(JSON.stringify(hello));
  }

  #receive(kind: number, r: Reader): void {
    if (kind === wire.NOTICE) this.#notice(r.json() as wire.Notice);
    else if (this.#welcomed && (kind === wire.SYNC || kind === wire.FULL_SYNC)) this.#sync(r, kind);
    else if (!this.#welcomed && kind === wire.WELCOME) this.#welcome(r.json() as wire.Welcome);
    else if (!this.#welcomed && kind === wire.REDIRECT) this.#redirect(r.json() as wire.Redirect);
    else malformed(`bad kind ${kind}`);
  }

  #notice(notice: wire.Notice & { move?: wire.Move }): void {
    if (notice.kind === "delay") {
      this.#session?.clock.restart();
      this.#options.onDelay?.(notice.deadlineMs ?? 0);
    }
    if (!notice.move) this.onNotice.post([notice]);
    else if (this.#options.onOffer) this.#options.onOffer(notice.move);
    else console.error("umpire: to be moved, join with follow");
  }

  #welcome(welcome: wire.Welcome): void {
    if (welcome.protocol !== wire.VERSION) {
      const versions = `the server speaks protocol ${welcome.protocol} and this client ${wire.VERSION}`;
      throw new UmpireError("incompatible", `${versions}: reload the page, or update the SDK`);
    }
    const plugins = { ...this.#loaded, ...this.#options.plugins };
    if (!this.#loaded && welcome.plugins?.some((name) => !plugins[name])) {
      this.#transport?.pause(this.#loadPlugins());
      return;
    }
    // Of two tabs that began with no key, the first to be given one keeps it.
    if (guestKey(this.#mount, this.#options) === this.#guest) guestKey(this.#mount, this.#options, welcome.guest);
    this.#session?.resume(welcome);
    const host: Host = {
      url: this.#url,
      mount: this.#mount,
      now: () => this.#now() / 1000,
      send: (update) => this.#transport?.send(update),
      unsent: () => this.#transport?.unsent ?? 0,
      immediate: this.#options.immediate,
      plugins,
    };
    this.#session ??= new Session(host, welcome);
    this.#welcomed = true;
    if (welcome.final) return; // It has no token, and the old one is needed again if its sync or its close is lost.
    this.#seat = this.#store && welcome.resume ? { url: this.#url, token: welcome.resume } : undefined;
    if (this.#seat) this.#store?.save(this.#seat, welcome);
  }

  async #loadPlugins(): Promise<void> {
    try {
      const { BUILD: theirs, ...plugins } = await import("./plugins.ts");
      // This page may have been open over a deploy.
      if (theirs !== BUILD) throw new UmpireError("incompatible", "plugins.js is of another build: reload the page");
      this.#loaded = plugins as Host["plugins"];
    } catch (cause) {
      this.#close(wrap(cause, "unreachable", "cannot load plugins.js"));
    }
  }

  /** The server's URL is relative to the mount, so that it can keep the page's origin and path prefix. */
  #redirect({ url, ticket }: wire.Redirect): void {
    this.#redirects++;
    if (this.#redirects > MAX_REDIRECTS) throw new UmpireError("redirected", "too many redirects");
    this.#dial(address(url, this.#mount), ticket);
  }

  #sync(r: Reader, kind: number, arrived?: number): void {
    const session = this.#session as Session;
    if (session.loading) {
      this.#syncLater(session, r, kind);
      return;
    }
    session.sync(r, kind === wire.FULL_SYNC, arrived);
    if (this.status !== "reconnecting" || session.welcome.final) return;
    this.#retries = 0;
    this.#settle.resolve(session);
    this.#setStatus("connected", undefined);
  }

  /** Syncs wait in the order that they came. Unlike a pause of the transport, this lets a close or a silence end the link. */
  async #syncLater(session: Session, r: Reader, kind: number): Promise<void> {
    const transport = this.#transport;
    const arrived = session.host.now();
    try {
      await session.loading;
      session.loading = undefined;
      if (transport === this.#transport) this.#sync(r, kind, arrived);
    } catch (cause) {
      this.#close(wrap(cause, "protocol", "the server sent a malformed message"));
    }
  }

  #quiet(ms: number): void {
    const session = this.#session;
    // A server that has paused its syncs answers this with a wait, so that a long download is not taken for a lost link.
    if (ms && this.#welcomed && session?.loading) this.#transport?.send(Uint8Array.of(wire.OP_PING, 0));
    if (!session || this.status !== "connected") return;
    if (ms) session.poll();
    this.#setSilent(ms > STALL_MS + (1000 * session.welcome.framesPerSync) / session.welcome.tickRate);
  }

  #setSilent(silent: boolean): void {
    const stalled = silent || this.status !== "connected";
    if (stalled === this.stalled) return;
    this.stalled = stalled;
    this.onStall.emit(stalled);
  }

  /** Gives up the transport, and any wait for the next. */
  #hangUp(code?: number): void {
    const transport = this.#transport;
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#transport = undefined;
    transport?.close(code);
  }

  #lose(error: UmpireError, code = error.code): void {
    this.#hangUp();
    const session = this.#session;
    // A welcome gave the seat back, so the server's grace starts anew, even if no state followed.
    if (this.#welcomed || !this.#retries) this.#droppedAt = this.#now();
    if (!session) this.#failToJoin(error, code);
    else if (!PASSING.includes(code) || !this.#seat) this.#close(error);
    else if (this.#now() - this.#droppedAt > session.welcome.resumeMs) {
      this.#close(new UmpireError("lost", `cannot resume: ${error.message}`));
    } else if (this.#retries && !this.#welcomed && this.#away) this.#dial(this.home);
    else {
      const wait = (Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#retries) * (1 + Math.random())) / 2;
      this.#retryIn(!this.#retries && error.message === RESTARTING ? 0 : wait);
      session.disconnect();
      if (this.status === "connected") this.#setStatus("reconnecting", error);
    }
  }

  /** Whether the last try went straight to the seat's own server. If that is silent, home may know what became of it. */
  get #away(): boolean {
    return !this.#redirects && this.#url !== this.home;
  }

  #failToJoin(error: UmpireError, code: ErrorCode): void {
    const undecided = this.#seat ? PASSING.includes(code) : code === "lost" && this.#redirects;
    if (undecided && this.#away) this.#dial(this.home);
    else if (undecided && this.#now() - this.#droppedAt < REJOIN_MS) this.#retryIn(REJOIN_GAP_MS);
    else if (!undecided && this.#seat && !EXPELLED.includes(code)) {
      // The seat that an earlier page left has gone, or is another build's, so join as if there had been none.
      this.#store?.clear();
      this.#start();
    } else {
      if (undecided) this.#store?.release(); // No server has said that the seat has gone.
      const ofPage = globalThis.location ? " and allows this page's origin, and the page's connect-src" : "";
      const why = `cannot join ${this.#url}: ${error.message}; check that the server is running${ofPage}`;
      this.#close(code === "lost" ? new UmpireError("unreachable", why) : error);
    }
  }

  #close(error: UmpireError): void {
    this.#hangUp(error.code === "protocol" ? CLOSE_PROTOCOL : CLOSE_LEFT);
    this.#session?.disconnect();
    if (this.status === "closed") return; // Perhaps just now, by a callback that left.
    this.#ended.abort();
    // The room may have come back on a new build, and then keeps the seat for the page that a reload brings.
    if (error.code === "incompatible") {
      this.#store?.release(this.#session?.applied);
      // Only a page that has played and is refused a resume reloads, so one that stays stale cannot loop.
      const resuming = this.#session && !this.#welcomed && this.#seat?.token.includes(KEPT);
      if (resuming && this.#options.reload !== false) globalThis.location?.reload?.();
    }
    this.#store?.clear();
    this.#session?.requests.abandon(error);
    this.#settle.reject(error);
    this.#setStatus("closed", error);
  }

  #setStatus(status: Status, error: UmpireError | undefined): void {
    this.status = status;
    this.error = error;
    this.#setSilent(false);
    this.onStatus.emit(status, error);
  }
}
