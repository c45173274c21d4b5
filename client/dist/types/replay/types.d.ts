/** A player through whose eyes a replay may be watched. */
export interface ReplayPlayer {
    id: number;
    /** Their property "name", if it is a string. */
    name: string;
    bot: boolean;
    /** Whether it was this client's own player. */
    own: boolean;
}
/** Works a replay. Times are in seconds from its start, and pass only in `room.update`. */
export interface Replay {
    readonly duration: number;
    /** Set it to seek. The events on the way do not fire. */
    currentTime: number;
    /** Whether the room has yet to show a new `currentTime` or `view`. */
    readonly seeking: boolean;
    /** It pauses by itself at the end. */
    paused: boolean;
    /** A multiple of real time, from 0.05 to 16. */
    speed: number;
    readonly players: readonly ReplayPlayer[];
    /**
     * The id of one of `players`, or 0 for a spectator. `room.me` is that player while they are in the room.
     * When it changes, every entity but the room's is removed and added again.
     */
    view: number;
}
/** Where a replay's controls go, and what they say. */
export interface ControlsOptions {
    /** By default they float at the bottom of the window. */
    parent?: Element | undefined;
    /** In place of the English ones. */
    words?: Partial<Record<"play" | "pause" | "position" | "speed" | "view" | "spectator" | "player", string>>;
}
