/** The plugin for a room type that replicates a list, a map or bytes. The SDK loads it if a `join` does not pass it. */
export declare const lists: (session: never) => void;
