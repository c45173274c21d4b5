// One recording: its time bar, its marks, and the ban that they may have led to.
import { lift } from "./actions.ts";
import { type Bans, type Plan, request } from "./api.ts";
import { buttons, byId, type Cell, figures, options, table, write } from "./dom.ts";
import { age, clip, nameOf, when } from "./format.ts";
import { MomentView } from "./moment.ts";
import { badge } from "./players.ts";
import { poll } from "./poll.ts";
import { addressed, clock, type Mark, type Marks, type Overview, query } from "./recorded.ts";
import { drawTimeBar } from "./timebar.ts";

/** Milliseconds between looks at a file that may still grow, and at the bans. */
const RECHECK = 5000;

/** Which mark to choose: by its id, its nearness to a tick or its place among those found. With none the server picks. */
type Wish = { mark?: number | string; near?: number; at?: number };

const what = (mark: Mark): Cell =>
  mark.class === "excused" ? [`${mark.rule} (excused)`, "dim"] : [mark.rule ?? mark.class, "bad"];

/** The controls only note what is wanted. One refresh at a time fetches it, so that answers cannot cross. */
export class RecordingView {
  /** Whether there is a server, which has bans. */
  live = true;
  readonly #moment = new MomentView(() => this.#want());
  readonly #bar = byId<HTMLCanvasElement>("time-bar");
  readonly #slider = byId<HTMLInputElement>("time");
  readonly #user = byId<HTMLSelectElement>("mark-user");
  readonly #rule = byId<HTMLSelectElement>("mark-rule");
  readonly #excused = byId<HTMLInputElement>("mark-excused");
  /** The page's address, as it was last read or written. */
  #address = "";
  #name = "";
  #overview: Overview | undefined;
  #checkedAt = 0;
  #marks: Marks | undefined;
  #wish: Wish | undefined;
  #mark: Mark | undefined;
  #tick = 0;
  #stale = false;
  /** The mark that the table was last scrolled to. */
  #scrolledTo: number | undefined;
  /** While it plays, when the tick was last moved on. */
  #playedAt: number | undefined;
  /** It comes last, since the first refresh is at once. */
  readonly #hurry = poll("recording", 60, () => this.#refresh());

  constructor() {
    const recheck = () => {
      this.#checkedAt = Number.NEGATIVE_INFINITY;
      this.#hurry();
    };
    addEventListener("hashchange", recheck);
    addEventListener("resize", () => this.#want());
    byId("ask").addEventListener("close", recheck);
    this.#user.onchange = this.#rule.onchange = () => {
      this.#want({});
      recheck();
    };
    this.#excused.onchange = () => this.#want({ near: Math.round(this.#tick) });
    this.#bar.onclick = ({ offsetX }) => {
      const { first, last } = this.#overview as Overview;
      this.#want({ near: Math.round(first + ((last - first) * Math.max(offsetX, 0)) / this.#bar.clientWidth) });
    };
    this.#slider.oninput = () => {
      this.#tick = this.#slider.valueAsNumber;
      this.#leaveMark();
      this.#want();
    };
    for (const [id, by] of Object.entries({ "earlier-page": -50, earlier: -1, later: 1, "later-page": 50 }))
      byId(id).onclick = () => this.#want({ at: Math.max((this.#wish?.at ?? this.#marks?.chosen ?? 0) + by, 0) });
    byId("play").onclick = () => {
      const { first, last } = this.#overview as Overview;
      if (this.#tick >= last) this.#tick = first;
      this.#playedAt = this.#playedAt === undefined ? performance.now() : undefined;
      this.#leaveMark();
      this.#want();
    };
  }

  #leaveMark(): void {
    if (this.#mark) this.#moment.widen();
    this.#mark = this.#wish = undefined;
  }

  #want(wish?: Wish): void {
    this.#wish = wish ?? this.#wish;
    this.#stale = true;
    this.#hurry();
  }

  get #path(): string {
    return `recordings/${encodeURIComponent(this.#name)}`;
  }

  async #refresh(): Promise<void> {
    if (location.hash !== this.#address) await this.#open();
    if (!this.#overview) return;
    if (performance.now() > this.#checkedAt + RECHECK) await this.#recheck();
    if (this.#wish) await this.#fetchMarks(this.#wish);
    const overview = this.#overview;
    if (this.#playedAt !== undefined) {
      const now = performance.now();
      const seconds = (Math.min(now - this.#playedAt, 1000) / 1000) * Number(byId<HTMLSelectElement>("speed").value);
      this.#tick = Math.min(this.#tick + seconds * overview.tickRate, overview.last);
      this.#playedAt = this.#tick < overview.last ? now : undefined;
      this.#stale = true;
    }
    if (!this.#stale) return;
    this.#stale = false;
    const [tick, mark] = [Math.round(this.#tick), this.#mark];
    try {
      const show = await this.#moment.fetch(this.#path, overview, tick, mark);
      byId("recording").hidden = !addressed("recording");
      show();
    } catch (error) {
      this.#stale = true;
      byId("recording").hidden = !addressed("recording"); // other ticks may be whole
      throw error;
    } finally {
      this.#showTime(overview);
      this.#showMarks(overview, mark);
    }
  }

  async #open(): Promise<void> {
    const [address, user, mark] = [location.hash, addressed("user"), addressed("mark")];
    [this.#name, this.#overview, this.#mark, this.#playedAt] = [
      addressed("recording"),
      undefined,
      undefined,
      undefined,
    ];
    byId("recording").hidden = true;
    if (this.#name) {
      const [rule, excused] = [addressed("rule"), addressed("excused")];
      const overview = await request<Overview>(`${this.#path}?${query({ user })}`);
      this.#moment.open(overview, await request<Plan>(`${this.#path}/level`));
      this.#excused.checked = !!excused;
      this.#checkedAt = Number.NEGATIVE_INFINITY;
      this.#showOverview(overview, user, rule);
      [this.#tick, this.#wish, this.#stale] = [overview.first, { mark }, true];
    }
    this.#address = address;
  }

  async #recheck(): Promise<void> {
    const [user, old] = [this.#user.value, this.#overview as Overview];
    this.#checkedAt = performance.now();
    if (!old.complete) {
      const overview = await request<Overview>(`${this.#path}?${query({ user })}`);
      if (overview.last !== old.last || overview.complete) {
        this.#showOverview(overview, this.#user.value, this.#rule.value);
        this.#marks = await this.#requestMarks({ at: this.#marks?.chosen ?? 0 });
        this.#stale = true;
      }
    }
    const found = this.live && user ? (await request<Bans>(`bans?${query({ q: user })}`)).bans : [];
    const bans = (found ?? []).filter((ban) => ban.user === user || ban.guest === user);
    byId("appealed").hidden = !bans.length;
    table(byId("appealed-bans"), bans, (ban) => ban.user ?? ban.address, {
      "Ban on": (ban) => ban.user ?? ban.address ?? "",
      Reason: (ban) => [ban.reason, "prose"],
      Since: (ban) => when(ban.made),
      Until: (ban) => (ban.until ? when(ban.until) : "for ever"),
      "": (ban) => buttons({ Unban: () => lift(ban) }),
    });
  }

  get #filter() {
    return { user: this.#user.value, rule: this.#rule.value, excused: this.#excused.checked ? 1 : "" };
  }

  #requestMarks(wish: Wish): Promise<Marks> {
    return request<Marks>(`${this.#path}/marks?${query({ ...this.#filter, ...wish })}`);
  }

  async #fetchMarks(wish: Wish): Promise<void> {
    const marks = await this.#requestMarks(wish);
    if (this.#wish !== wish) return; // the operator has since chosen another mark, or a time
    this.#wish = undefined;
    const mark: Mark | undefined = marks.marks[marks.chosen - marks.start];
    [this.#marks, this.#mark, this.#playedAt, this.#stale] = [marks, mark, undefined, true];
    if (mark) {
      this.#tick = mark.tick;
      this.#moment.turnTo(mark);
    }
    if (location.hash !== this.#address) return; // the operator has gone elsewhere
    history.replaceState(null, "", `#${query({ recording: this.#name, ...this.#filter, mark: mark?.id })}`);
    this.#address = location.hash;
  }

  #showOverview(overview: Overview, user: string, rule: string): void {
    const { type, room, version, started, complete, ending, problem, first, last, tickRate } = overview;
    this.#overview = overview;
    write(byId("recording-name"), `Recording of ${type} · ${room}`);
    write(byId("recording-file"), this.#name);
    figures(byId("recording-figures"), {
      Began: when(started),
      Length: clock((last - first) / tickRate),
      ...(version && { Version: version }),
      End: complete ? clip(ending, 60) || "closed" : ["still open, or cut short", "warn"],
      ...(problem && { "Marks are missing": [problem, "bad"] }),
    });
    const users = overview.users.filter(({ user }) => user);
    const labels = users.map(({ user, name, tally: [refused, , kicked, banned] }): [string, string] => {
      const end = banned ? ", banned" : kicked ? ", kicked" : "";
      return [user, `${refused} refused${end}: ${clip(name, 20)} (${clip(user, 24)})`];
    });
    if (user && !users.some((seated) => seated.user === user)) labels.push([user, `Not here: ${clip(user, 24)}`]);
    options(this.#user, [["", "Every player"], ...labels], user);
    const rules = (overview.rules ?? []).map((name): [string, string] => [name, clip(name, 24)]);
    options(this.#rule, [["", "Every rule"], ...rules], rule);
    Object.assign(this.#slider, { min: first, max: last });
  }

  #showTime({ first, last, tickRate }: Overview): void {
    this.#slider.valueAsNumber = Math.round(this.#tick);
    write(byId("clock"), `${clock(this.#tick / tickRate, 2)} of ${clock(last / tickRate)}`);
    write(byId("play"), this.#playedAt === undefined ? "Play" : "Pause");
    drawTimeBar(this.#bar, this.#marks?.bar ?? [], (this.#tick - first) / Math.max(last - first, 1));
  }

  #showMarks({ tickRate }: Overview, chosen?: Mark): void {
    const { marks = [], found = 0, start = 0, chosen: place = 0 } = this.#marks ?? {};
    write(byId("mark-place"), chosen ? `${place + 1} of ${found}` : "");
    write(byId("mark-count"), found ? `${start + 1} to ${start + marks.length} of ${found}` : "");
    figures(byId("verdict"), chosen ? describe(chosen) : {});
    table(byId("marks"), marks, (mark) => mark.id, {
      Time: ({ id, tick }) =>
        buttons({ [clock(tick / tickRate, 2)]: () => this.#want({ mark: id }) }, id === chosen?.id ? "chosen" : ""),
      "#Tick": (mark) => [`${mark.tick}`, "dim"],
      Player: (mark) => badge(mark.player, nameOf(mark)),
      Rule: what,
      "#Claimed": (mark) => mark.claimed ?? "",
      "#Allowed": (mark) => mark.allowed ?? "",
      Why: (mark) => [mark.detail, "prose"],
    });
    const list = byId("marks");
    const row = list.querySelector(".chosen")?.getBoundingClientRect();
    const { top, bottom } = list.getBoundingClientRect();
    // By hand, since scrollIntoView would also take the page away from the maps.
    if (row && chosen?.id !== this.#scrolledTo && (row.top < top + row.height || row.bottom > bottom))
      list.scrollTop += row.top - (top + bottom) / 2;
    this.#scrolledTo = chosen?.id;
  }
}

function describe(mark: Mark): Record<string, Cell> {
  const { claimed, allowed = "", move, detail, seconds, unlisted } = mark;
  return {
    Player: badge(mark.player, nameOf(mark)),
    Account: clip(mark.user, 40),
    [mark.rule === undefined ? "Outcome" : "Rule"]: what(mark),
    ...(seconds !== undefined && { For: seconds ? age(seconds) : "ever" }),
    ...(claimed && { Claimed: [claimed, "bad"], Allowed: [allowed, "good"] }),
    ...(move && {
      From: move.from.text,
      "Claimed at": [move.claimed.text, "bad"],
      "Put at": [move.allowed.text, "good"],
    }),
    ...(detail && { Why: detail }),
    ...(unlisted && { "More in that second": `${unlisted}` }),
  };
}
