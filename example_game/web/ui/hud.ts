import { colours } from "../draw/pen.ts";
import { FULL_INK, type Match, Phase, RESULTS_TIME, type Room } from "../gen/paint.js";
import type { Player } from "../player.ts";
import { matchOf, nameOf } from "../rules.ts";
import { addLine, element, make, nameTag, write } from "./dom.ts";
import { percent, showResults } from "./results.ts";

/** The score, the clock, the ink, the feed of splats and the words in the middle of the screen. */
export class Hud {
  readonly #room: Room;
  readonly #player: Player;
  #splattedBy = "";
  #startedAt = Number.NEGATIVE_INFINITY;

  constructor(room: Room, player: Player) {
    this.#room = room;
    this.#player = player;
    const tag = (id: number) => nameTag(nameOf(room, id), room.players.get(id)?.team);
    room.onEvent("splat", ({ by, victim }) => {
      const mine = by === room.me.id || victim === room.me.id;
      addLine("feed", 4, make("li", mine ? "mine" : "", tag(by), " splatted ", tag(victim)));
      if (victim === room.me.id) this.#splattedBy = nameOf(room, by);
    });
    element("feed").onanimationend = (event) => (event.target as Element).remove();
    room.onChange("match", (_, now, before) => {
      if (now?.phase === Phase.Round && before?.phase === Phase.Countdown) this.#startedAt = room.serverTime;
      this.#showMatch();
    });
    this.#showMatch();
  }

  #showMatch(): void {
    const match = matchOf(this.#room);
    document.body.dataset.phase = match.phase;
    for (const [i, team] of ["orange", "blue"].entries()) {
      write(`${team}-turf`, percent(match.turf[i]));
      element(`${team}-bar`).style.width = `${match.turf[i] / 10}%`;
    }
    write("phase", match.phase === Phase.WarmUp ? "Warm-up" : `Round ${match.round}`);
    if (match.phase === Phase.Results) showResults(this.#room, match);
  }

  update(): void {
    const room = this.#room;
    const match = matchOf(room);
    const left = Math.max(0, Math.ceil(match.endsAt - room.serverTime));
    if (write("clock", `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`)) {
      element("clock").classList.toggle("urgent", match.phase === Phase.Round && left <= 10);
      write("next-round", `Next round in ${left}`);
    }
    if (document.body.dataset.team !== `${room.me.team}`) document.body.dataset.team = `${room.me.team}`;

    const { body } = this.#player;
    const ink = body?.get("ink") ?? 0;
    const hint = body?.get("painter")?.charged ? "Big paint!" : body && ink < 5 ? "Refill on your own colour" : "Ink";
    element("ink-level").style.scale = `${ink / FULL_INK} 1`;
    write("ink-hint", hint);

    const [headline, detail] = this.#announcement(match, left);
    element("results").hidden = match.phase !== Phase.Results || headline !== "";
    write("detail", detail);
    if (write("headline", headline)) element("headline").animate({ scale: [1.5, 1], opacity: [0, 1] }, 160);
  }

  #announcement({ phase, endsAt }: Match, left: number): [headline: string, detail: string] {
    const { me, serverTime } = this.#room;
    const team = colours[me.team].name;
    if (phase === Phase.Results) return [endsAt - serverTime > RESULTS_TIME - 1.5 ? "Time!" : "", ""];
    if (me.player?.spectator) return [phase === Phase.Countdown ? `${Math.max(1, left)}` : "", ""];
    if (phase === Phase.Countdown) return [`${Math.max(1, left)}`, `Cover the floor in ${team.toLowerCase()} to win`];
    if (!this.#player.body) {
      const wait = Math.max(1, Math.ceil((me.get("record")?.respawnAt ?? 0) - serverTime));
      return ["Splatted!", `Back in ${wait}${this.#splattedBy && `, no thanks to ${this.#splattedBy}`}`];
    }
    if (serverTime - this.#startedAt < 0.8) return ["Paint!", ""];
    if (!me.get("record")?.cells) return ["", `You are ${team}. Fire to paint the floor!`];
    return ["", phase === Phase.Round && left <= 10 && left > 7 ? "Ten seconds left!" : ""];
  }
}
