export { pitchOf } from "./pitch.js";
/** The plugin for a room type that has inputs. */
export declare const predict: (session: never) => void;
