// Package ball plays the kart template's step with bots on simulated links, and measures what they draw.
// The measures use drawn positions and the server's own. Only the count of corrections comes from the predictor.
package ball

import (
	"math"
	"slices"
	"time"

	"github.com/umpire/umpire/gametest"
)

// Options choose a run.
type Options struct {
	Link   gametest.Link // of each player
	Seed   uint64
	Length time.Duration
	// Unpredicted has players draw and chase a copy of the ball that is in no set.
	Unpredicted bool
}

// A Result has the figures that docs/sets.md explains. Rates are for one player, as the mean of the four.
type Result struct {
	Link    string  `json:"link"`
	Seed    uint64  `json:"seed"`
	Seconds float64 `json:"seconds"`
	Goals   int     `json:"goals"`
	// BallSpeedP50 shows that the play was lively. A ball that is stuck is easy to predict.
	BallSpeedP50 float64 `json:"ball_speed_p50"`

	OwnTouchDelayMs    float64 `json:"own_touch_delay_ms"`
	OwnTouchDelayP95Ms float64 `json:"own_touch_delay_p95_ms"`
	OwnTouches         int     `json:"own_touches"`
	UnansweredTouches  int     `json:"unanswered_touches"`

	SoloCorrections int     `json:"solo_corrections"`
	SoloTouches     int     `json:"solo_touches"`
	SoloErrorMaxM   float64 `json:"solo_error_max_m"`

	PopsPerMinute       float64 `json:"pops_per_minute"`
	FalsePopsPerMinute  float64 `json:"false_pops_per_minute"`
	ServerPopsPerMinute float64 `json:"server_pops_per_minute"`
	LargestPopM         float64 `json:"largest_pop_m"`
	ServerLargestPopM   float64 `json:"server_largest_pop_m"`

	ErrorP50M float64 `json:"error_p50_m"`
	ErrorP95M float64 `json:"error_p95_m"`
	ErrorP99M float64 `json:"error_p99_m"`
	// AheadMs is the median of how far ahead of the server the ball is drawn.
	AheadMs float64 `json:"ahead_ms"`

	ServerEffects        int     `json:"server_effects"`
	FiredEffects         float64 `json:"fired_effects"`
	RepeatedEffects      float64 `json:"repeated_effects"`
	MispredictedEffects  float64 `json:"mispredicted_effects"`
	MissedEffects        float64 `json:"missed_effects"`
	OwnEffectLateMs      float64 `json:"own_effect_late_ms"`
	OwnEffectLateP95Ms   float64 `json:"own_effect_late_p95_ms"`
	OtherEffectLateMs    float64 `json:"other_effect_late_ms"`
	OtherEffectLateP95Ms float64 `json:"other_effect_late_p95_ms"`

	DownBytesPerS float64 `json:"down_bytes_per_s"`
}

// Measure plays two against two, and then one player alone. Outside a test t is nil.
func Measure(t gametest.TB, o Options) Result {
	m := play(t, o, 4)
	r := Result{
		Seed: o.Seed, Seconds: o.Length.Seconds(), Goals: len(m.kickOffs), BallSpeedP50: rounded(quantile(m.eye.speeds, 0.5)),
		ServerPopsPerMinute: rounded(float64(m.eye.pops) / o.Length.Minutes()), ServerLargestPopM: rounded(m.eye.largestPop),
	}
	var delays, errors, leads []float64
	var pops, falsePops, bytes int
	var heard tally
	for _, p := range m.players {
		delays, errors, leads = append(delays, p.eye.delays...), append(errors, m.errors(p)...), append(leads, p.leads...)
		pops, falsePops, bytes = pops+p.eye.pops, falsePops+m.falsePops(p), bytes+p.bytes
		heard.add(m.ear, p.ear, p.kart.Entity(), m.from, m.to)
		r.UnansweredTouches += p.eye.unanswered
		r.LargestPopM = max(r.LargestPopM, rounded(p.eye.largestPop))
	}
	const frameMs = 1000.0 / tickRate
	players := float64(len(m.players))
	r.OwnTouches = len(delays)
	r.OwnTouchDelayMs, r.OwnTouchDelayP95Ms = rounded(frameMs*quantile(delays, 0.5)), rounded(frameMs*quantile(delays, 0.95))
	r.PopsPerMinute = rounded(float64(pops) / players / o.Length.Minutes())
	r.FalsePopsPerMinute = rounded(float64(falsePops) / players / o.Length.Minutes())
	r.ErrorP50M, r.ErrorP95M, r.ErrorP99M = rounded(quantile(errors, 0.5)), rounded(quantile(errors, 0.95)), rounded(quantile(errors, 0.99))
	r.AheadMs = math.Round(frameMs * quantile(leads, 0.5))
	r.ServerEffects, r.FiredEffects, r.MissedEffects = heard.server/len(m.players), float64(heard.fired)/players, float64(heard.missed)/players
	r.RepeatedEffects, r.MispredictedEffects = float64(heard.repeated)/players, float64(heard.mispredicted)/players
	r.OwnEffectLateMs, r.OwnEffectLateP95Ms = math.Round(frameMs*quantile(heard.ownLate, 0.5)), math.Round(frameMs*quantile(heard.ownLate, 0.95))
	r.OtherEffectLateMs, r.OtherEffectLateP95Ms = math.Round(frameMs*quantile(heard.otherLate, 0.5)), math.Round(frameMs*quantile(heard.otherLate, 0.95))
	r.DownBytesPerS = math.Round(float64(bytes) / players / o.Length.Seconds())

	solo := play(t, o, 1)
	alone := solo.players[0]
	r.SoloCorrections, r.SoloTouches, r.SoloErrorMaxM = alone.corrections, len(alone.eye.delays), rounded(quantile(solo.errors(alone), 1))
	return r
}

// quantile sorts the values, and returns 0 if there are none.
func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }
