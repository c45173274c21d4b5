import { readFileSync } from "node:fs";

/** One of a real room's messages, and what the Go client made of it. session_test.go records them. */
export interface Frame {
  message: string;
  transforms?: number[][];
  laps: number;
  destroyed?: number;
  hidden?: number;
  bell?: number;
  corrected?: number;
}

export const frames: Frame[] = readFileSync(new URL("../testdata/session.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

export const recorded: Uint8Array[] = frames.map(({ message }) => Buffer.from(message, "base64"));
