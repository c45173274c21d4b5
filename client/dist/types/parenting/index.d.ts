/** The plugin for a room type that has `Parenting` set on the server. */
export declare const parenting: (session: never) => void;
