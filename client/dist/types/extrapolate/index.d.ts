/** The plugin for a room type that has `Extrapolate` set on the server. */
export declare const extrapolate: (session: never) => void;
