// A browser's tab for the status overlay, whose elements are replaced by what they would say.
import { expect, vi } from "vitest";
import { type JoinOptions, join, type Room } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import type { StatusOptions, withStatus } from "../src/status/index.ts";
import type { Button } from "../src/status/view.ts";
import { Rig, URL } from "./rig.ts";

const shown = vi.hoisted(() => ({ text: "", buttons: [] as Button[], by: {} }));
export const screen = shown;

vi.mock("../src/status/view.ts", () => ({
  View: class {
    warn = (_: string, text: string) => Object.assign(shown, { text, buttons: [], by: this });
    end = (lines: string[], buttons: Button[]) => Object.assign(shown, { text: lines.join("\n"), buttons, by: this });
    remove = () => shown.by === this && this.warn("", "");
  },
}));

export const labels = () => screen.buttons.map(([label]) => label);

/** A browser's tab, in which one page after another loads. */
export class Tab {
  reloads = 0;
  /** The status of readyz, or 0 while nothing listens, and when it was asked. */
  ready = 200;
  readonly asked: number[] = [];
  readonly storage = new Map<string, string>();
  readonly rig = new Rig();
  page = new EventTarget();
  #withStatus!: typeof withStatus;

  constructor(storage: "works" | "is blocked" | "does not last" = "works") {
    const blocked = () => {
      throw new DOMException("denied", "SecurityError");
    };
    vi.stubGlobal("console", { ...console, error() {} });
    vi.stubGlobal("location", { href: "http://localhost/", reload: () => this.reloads++ });
    vi.stubGlobal("history", { state: null, replaceState: (state: unknown) => Object.assign(history, { state }) });
    vi.stubGlobal("sessionStorage", {
      getItem: storage === "is blocked" ? blocked : (key: string) => this.storage.get(key) ?? null,
      setItem: (key: string, value: string) => storage === "works" && this.storage.set(key, value),
      removeItem: (key: string) => this.storage.delete(key),
    });
    vi.stubGlobal("fetch", async (url: unknown) => {
      expect(String(url)).toBe("http://localhost/umpire/readyz");
      this.asked.push(this.rig.now);
      if (!this.ready) throw new TypeError("Failed to fetch");
      return { status: this.ready };
    });
  }

  async load(type: NavigationTimingType = "navigate"): Promise<this> {
    vi.resetModules();
    this.#withStatus = (await import("../src/status/index.ts")).withStatus;
    this.page = new EventTarget();
    vi.stubGlobal("addEventListener", this.page.addEventListener.bind(this.page));
    vi.stubGlobal("performance", { getEntriesByType: () => [{ type }], now: () => this.rig.now });
    return this;
  }

  join(
    options: JoinOptions = {},
    status?: StatusOptions,
    by = (asked: JoinOptions) => join(URL, asked),
  ): Promise<Room> {
    const { socket } = this.rig;
    return this.#withStatus(by, { socket, ...options }, status);
  }

  async play(options?: JoinOptions, status?: StatusOptions, type = "test"): Promise<Room> {
    const joining = this.join(options, status);
    await this.rig.line.accept(undefined, { type });
    return joining;
  }

  /** Closes the newest socket from the server's end. */
  async end(code: number, farewell?: wire.Farewell): Promise<void> {
    await this.rig.line.open();
    if (farewell) this.rig.line.json(wire.FAREWELL, farewell);
    this.rig.line.hangUp(code, "text for developers");
    await this.rig.wait(1);
  }

  /** Breaks the link, and answers the resume with a close. */
  async endResume(code: number): Promise<void> {
    this.rig.line.hangUp(1006);
    await this.rig.wait(250);
    await this.end(code);
  }

  async press(label: string): Promise<void> {
    expect(labels()).toContain(label);
    screen.buttons[labels().indexOf(label)][1]();
    await this.rig.wait(1);
  }
}
