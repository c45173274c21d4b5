/** The plugin for a room type that has a `game.Trigger`. */
export declare const weapon: (session: never) => void;
