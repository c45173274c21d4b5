// What the tests of the umpire command share: the command itself, and programs run in a game's directory.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));

/** Milliseconds to wait for whatever compiles Go. */
export const BUILD_PATIENCE = 180_000;

/** Runs a program to its end, and returns its standard output. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd })).stdout;
}

/** A new game, outside the checkout. */
export interface Project {
  dir: string;
  /** The path of the command. */
  umpire: string;
  /** Replaces some text in one of its files. */
  edit(file: string, from: string, to: string): Promise<void>;
  remove(): Promise<void>;
}

/** Builds the command, and has it make a game. */
export async function newProject(...flags: string[]): Promise<Project> {
  const home = await mkdtemp(join(tmpdir(), "umpire-e2e-"));
  const [dir, umpire] = [join(home, "mygame"), join(home, "umpire")];
  await run(checkout, "go", "build", "-o", umpire, "./cmd/umpire");
  await run(home, umpire, "new", "mygame", "--local", checkout, ...flags);
  return {
    dir,
    umpire,
    async edit(file, from, to) {
      const text = await readFile(join(dir, file), "utf8");
      expect(text).toContain(from);
      await writeFile(join(dir, file), text.replace(from, to));
    },
    remove: () => rm(home, { recursive: true }),
  };
}

/** Makes a game whose page has packages. npm, which mostly waits, installs them while Go compiles. */
export async function newInstalledProject(template: string): Promise<Project> {
  const aside = await mkdtemp(join(tmpdir(), "umpire-e2e-"));
  await copyFile(join(checkout, "cmd/umpire/templates", template, "package.json"), join(aside, "package.json"));
  const [game] = await Promise.all([
    newProject("--template", template),
    run(aside, "npm", "install", "--no-audit", "--prefer-offline"),
  ]);
  await rename(join(aside, "node_modules"), join(game.dir, "node_modules"));
  await rm(aside, { recursive: true });
  return game;
}

/** Starts a program that prints a "Serving at" line. `stop`, or the end of the test, gives it a Ctrl-C. */
export async function serve(cwd: string, program: string, ...args: string[]) {
  const child = spawn(program, args, { cwd, detached: true });
  const exited = once(child, "close");
  let output = "";
  async function stop(): Promise<number | null> {
    // To the whole group, as a terminal does: `go run` does not pass it on.
    if (child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid, "SIGINT");
    return (await exited)[0];
  }
  onTestFinished(async () => void (await stop()));
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => {
        output += data;
        const found = /Serving at (http\S+)\s/.exec(output);
        if (found) resolve(found[1]);
      });
    }
    exited.then(() => reject(new Error(`${program} exited:\n${output}`)), reject);
  });
  return { url, output: () => output, stop };
}
