import type { Move } from "./protocol.ts";

/** `Uint8Array<ArrayBuffer>`, in a way that TypeScript before 5.7 can read too. */
type Bytes = ReturnType<typeof Uint8Array.of>;

/** The part of a WebSocket that the SDK uses. */
export interface Socket {
  binaryType: string;
  readonly bufferedAmount?: number;
  readonly readyState?: number;
  send(data: Bytes): void;
  close(code?: number, reason?: string): void;
  addEventListener(type: "open" | "error", listener: (event: object) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number; reason: string }) => void): void;
}

/**
 * Which room to join, and how. The first of `room`, `invite` and `create` that is set
 * decides; with none, the client joins a room that matches `filter`, or a new one.
 */
export interface JoinOptions {
  /** The room type. It may be left out if the server has one. */
  type?: string | undefined;
  /** A room's id. */
  room?: string | undefined;
  /** A room's invite code, as the player typed or pasted it. */
  invite?: string | undefined;
  /** Makes a new room. */
  create?: boolean | undefined;
  /** Keeps a new room out of listings and matchmaking. */
  private?: boolean | undefined;
  /** Metadata that the room must have, or that a new room starts with. */
  filter?: Record<string, string> | undefined;
  /** Watches without taking a player's seat. */
  spectate?: boolean | undefined;
  /** Is told how many milliseconds a delayed spectator must wait to be shown more, even before `join` resolves. */
  onDelay?: ((ms: number) => void) | undefined;
  /** Only takes back a seat that the player has, on this device or another. With none, the join fails as `not-found`. */
  rejoin?: boolean | undefined;
  /** Where a guest's key is kept, in a game that has saves. The default is `localStorage`. */
  guestStorage?: { getItem(name: string): string | null; setItem(name: string, key: string): void } | undefined;
  /** For the server's auth hook. A function is asked for each try at joining, and not for a resume. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** For the game's own code on the server. */
  options?: Record<string, string> | undefined;
  /** The fingerprint of the schema that the client was built for. Another one is refused. */
  schema?: string | undefined;
  /** The game's own version that the client was built for. It goes with `schema`, and another one is refused. */
  version?: string | undefined;
  /** Whether to take the seat back after a dropped link, a page refresh or a closed tab. The default is true. */
  resume?: boolean | undefined;
  /** Whether the page reloads when its room has come back on a new build. The default is true. `withStatus` decides for itself. */
  reload?: boolean | undefined;
  /** Gives the game everything as it arrives. By default what happens to an entity waits until it is drawn there. */
  immediate?: boolean | undefined;
  /** Gives up joining. It has no effect once the room is joined. */
  signal?: AbortSignal | undefined;
  /** Opens a socket in place of `new WebSocket(url, protocol)`. */
  socket?: ((url: string, protocol: string) => Socket) | undefined;
  /** Milliseconds, in place of `performance.now()`. */
  now?: (() => number) | undefined;
  /**
   * The SDK's other entry points that the room needs, by name. The client that `umpire gen` writes sets it.
   * If one is missing, `join` loads plugins.js from beside the SDK.
   */
  plugins?: Record<string, (session: never) => void> | undefined;
  /** The offer of the seat to take. @internal */
  move?: Move;
  /** Is told of each seat that the server offers in another room. @internal */
  onOffer?: (move: Move) => void;
}
