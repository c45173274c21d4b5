/**
 * The plugin for a room type that has `Extrapolate` set on the server. The `join` that
 * `umpire gen` writes passes it by itself, and any other needs `plugins: { extrapolate }`.
 */
export declare const extrapolate: (session: never) => void;
