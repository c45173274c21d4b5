export declare const VERSION = 2;
export declare const SUBPROTOCOL = "umpire";
export declare const WELCOME = 1;
export declare const REDIRECT = 2;
export declare const NOTICE = 3;
export declare const SYNC = 4;
export declare const FULL_SYNC = 5;
export declare const FAREWELL = 6;
export declare const WAIT = 7;
export declare const PART = 8;
export declare const OP_ACK = 1;
export declare const OP_STEP = 2;
export declare const OP_MOVE = 3;
export declare const OP_INPUT = 4;
export declare const OP_WRITE = 5;
export declare const OP_CALL = 6;
export declare const OP_DESTROY = 7;
export declare const OP_PING = 8;
export declare const OP_RESYNC = 9;
export declare const OP_KEEP = 10;
export declare const OP_GUESS = 12;
export declare const TAG_DROP = 1;
export declare const TAG_REMOVE = 2;
export declare const TAG_CHANGES = 3;
export declare const TAG_ADD = 4;
export declare const TAG_ENTER = 5;
export declare const TAG_HANDOVER = 6;
export declare const TAG_FIELDS = 7;
export declare const TAG_DESTROYED = 8;
export declare const TAG_CHECKSUM = 9;
export declare const TAG_RESET = 10;
export declare const TAG_CORRECTION = 11;
export declare const TAG_PREDICTION = 12;
export declare const TAG_WRITTEN = 13;
export declare const TAG_EVENT = 14;
export declare const TAG_REPLY = 15;
export declare const TAG_FAILURE = 16;
export declare const TAG_PONG = 17;
export declare const TAG_EARLY = 18;
export declare const TAG_SET = 19;
export declare const TAG_MOTION = 32;
export declare const HAS_POSITION = 1;
export declare const HAS_ROTATION = 2;
export declare const HAS_SCALE = 4;
export declare const HAS_PROGRESS = 8;
export declare const HAS_IMPULSE = 8;
export declare const HAS_MODE = 16;
export declare const WIDE = 32;
export declare const FLAT = 64;
export declare const SLOT_OWNER = 0;
export declare const SLOT_TEAM = 1;
export declare const SLOT_SCALE = 2;
export declare const SLOT_TELEPORTS = 3;
export declare const SLOT_PLAYER = 4;
export declare const MAY_MOVE = 1;
/** A bit of `$owner.may` that is not a permission. */
export declare const FROZEN = 64;
export type IntegerKind = `${"int" | "uint"}${"" | 8 | 16 | 32 | 64}`;
export type ValueType = {
    kind: IntegerKind | "bool" | "float32" | "float64" | "string" | "entity";
}
/** If it is `flat`, only x and y, or a rotation's z and w, are sent. A vector's z is then `z`, or 0. */
 | {
    kind: "vector" | "rotation";
    flat?: boolean;
    z?: number;
} | {
    kind: "bytes";
    len?: number;
} | {
    kind: "list";
    len?: number;
    elem: ValueType;
}
/** Its `elem` is a struct of `key` and `item`. */
 | {
    kind: "map";
    len?: undefined;
    elem: ValueType;
} | {
    kind: "struct";
    fields?: {
        name: string;
        type: ValueType;
    }[];
};
export interface Slot {
    name: string;
    type: ValueType;
    component?: boolean;
    writable?: boolean;
}
export interface Message {
    name: string;
    args: ValueType;
    reply?: ValueType;
}
export interface Limits {
    string: number;
    bytes: number;
    list: number;
}
/** Names the colliders that a client must fetch before it applies a sync. */
export interface LevelInfo {
    id: string;
    size: number;
    crc: number;
    url?: string;
}
export interface Welcome {
    flat?: Flat;
    protocol: number;
    type: string;
    room: string;
    invite?: string;
    roomEntity: [number, number];
    player: [number, number];
    resume?: string;
    resumeMs: number;
    guest?: string;
    resumed?: boolean;
    final?: boolean;
    tickRate: number;
    framesPerSync: number;
    maxMessage: number;
    limits: Limits;
    fingerprint: string;
    version?: string;
    plugins?: string[];
    level?: LevelInfo;
    schema: {
        slots: Slot[];
        rpcs?: Message[];
        events?: Message[];
        inputs?: Message[];
    };
}
/** The last sync that a client applied, as the hello of a resume gives it. */
export interface Progress {
    tick: number;
    /** Its number, if it was an early one. */
    early?: number | undefined;
}
export interface Redirect {
    url: string;
    ticket?: string;
}
/** What the close frame that follows has no room for. */
export interface Farewell {
    code?: string;
    message: string;
    forPlayer?: boolean;
}
/** News about the server rather than the game. "gap" says that events were missed while this player was away. */
export interface Notice {
    kind: "drain" | "overload" | "gap" | "delay";
    message: string;
    /** How long until a draining server closes the room, or until a delayed spectator's view goes on. */
    deadlineMs?: number;
}
/** A seat in another room, which a notice offers. */
export interface Move {
    type: string;
    room: string;
    url?: string;
    ticket: string;
}
/** How much longer than usual the next sync may take, because it is held back. */
export interface Wait {
    ms: number;
}
/** How a two-dimensional room lies, on x and y. It is the server's `game.Flat`. */
export interface Flat {
    /** How many of the room's units count as a metre. */
    unit: number;
    /** Whether y grows down the screen. */
    yDown?: boolean;
    /** Whether it is seen from the side, so that bodies fall along y. */
    side?: boolean;
}
