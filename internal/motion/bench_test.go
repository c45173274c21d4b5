package motion

import "testing"

const benchEntities, benchSyncs = 250, 300

// forEachKind runs a benchmark on each kind of motion, with poses by sync and then by entity.
func forEachKind(b *testing.B, run func(b *testing.B, poses [][]pose)) {
	for _, k := range append([]kind{{"resting", resting}}, kinds...) {
		b.Run(k.name, func(b *testing.B) {
			d, poses := newDice(1), make([][]pose, benchSyncs)
			for range benchEntities {
				for sync, p := range record(k.make(d), benchSyncs) {
					poses[sync] = append(poses[sync], p)
				}
			}
			run(b, poses)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchEntities*benchSyncs), "ns/transform")
		})
	}
}

func start(tracks []Track, poses []pose) {
	for i, p := range poses {
		tracks[i].Reset(usual, p.position, p.rotation)
	}
}

func appendSync(dst []byte, encoder *Encoder, tracks []Track, poses []pose) []byte {
	encoder.Begin()
	for i := range poses {
		encoder.Put(encoder.Observe(&tracks[i], poses[i].position, poses[i].rotation, false))
	}
	return encoder.Finish(dst)
}

func BenchmarkSend(b *testing.B) {
	forEachKind(b, func(b *testing.B, poses [][]pose) {
		tracks := make([]Track, benchEntities)
		var encoder Encoder
		var stream []byte
		for b.Loop() {
			start(tracks, poses[0])
			stream = stream[:0]
			for _, sync := range poses {
				stream = appendSync(stream, &encoder, tracks, sync)
			}
		}
		b.ReportMetric(float64(len(stream))/(benchEntities*benchSyncs), "B/transform")
	})
}

func BenchmarkReceive(b *testing.B) {
	forEachKind(b, func(b *testing.B, poses [][]pose) {
		tracks := make([]Track, benchEntities)
		start(tracks, poses[0])
		var encoder Encoder
		var chunks [][]byte
		for _, sync := range poses {
			chunks = append(chunks, appendSync(nil, &encoder, tracks, sync))
		}
		var decoder Decoder
		for b.Loop() {
			start(tracks, poses[0])
			for _, chunk := range chunks {
				decoder.Reset(chunk)
				for i := range tracks {
					decoder.Get(&tracks[i])
					tracks[i].Advance()
				}
			}
		}
	})
}
