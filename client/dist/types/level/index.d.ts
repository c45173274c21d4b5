/** The plugin for a room type that has a `Level` on the server. The SDK loads it if a `join` does not pass it. */
export declare const level: (session: never) => void;
