export { Decoder } from "./decoder.ts";
export { Track } from "./track.ts";
