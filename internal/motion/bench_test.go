package motion

import "testing"

// BenchmarkSend measures Observe, Put and Finish for one entity and one sync, in a group of 250.
func BenchmarkSend(b *testing.B) {
	for _, k := range append(kinds, kind{"resting", resting}) {
		b.Run(k.name, func(b *testing.B) {
			const entities, syncs = 250, 300
			d := newDice(1)
			poses := make([]pose, entities*syncs)
			for i := range entities {
				for s, p := range record(k.make(d), syncs) {
					poses[s*entities+i] = p
				}
			}
			tracks := make([]Track, entities)
			var encoder Encoder
			var chunk []byte
			bytes := 0
			for b.Loop() {
				for i := range tracks {
					tracks[i].Reset(Precision{0.01, 0.001}, poses[i].position, poses[i].rotation)
				}
				for s := range syncs {
					for i := range tracks {
						p := &poses[s*entities+i]
						tracks[i].Observe(p.position, p.rotation, false)
						encoder.Put(&tracks[i])
					}
					chunk = encoder.Finish(chunk[:0])
					bytes += len(chunk)
				}
			}
			transforms := float64(b.N * len(poses))
			b.ReportMetric(float64(b.Elapsed())/transforms, "ns/transform")
			b.ReportMetric(float64(bytes)/transforms, "B/transform")
		})
	}
}
