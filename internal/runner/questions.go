package runner

// questions holds what a room will do with the answers that it is waiting for.
type questions struct {
	asked   uint64
	waiting map[uint64]func(answer []byte, err error)
}

// ask is host.Config.Ask. The question is put even if the room then closes, so that a hook's last word is not lost.
func (r *Room) ask(method string, question []byte, then func(answer []byte, err error)) {
	r.questions.asked++
	serial := r.questions.asked
	r.questions.waiting[serial] = then
	r.start(func() {
		data, err := r.config.Exchange.Answer(r.config.Room.Context, method, question)
		r.Submit(answer{serial, data, err})
	})
}

func (q *questions) take(a answer) {
	then := q.waiting[a.serial]
	delete(q.waiting, a.serial)
	then(a.data, a.err)
}
