package wire

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

func readPage(t *testing.T) string {
	text, err := os.ReadFile("../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// expectOnPage takes any run of white space for one space.
func expectOnPage(t *testing.T, wanted ...string) {
	t.Helper()
	page := strings.Join(strings.Fields(readPage(t)), " ")
	for _, want := range wanted {
		if !strings.Contains(page, want) {
			t.Errorf("docs/protocol.md lacks %q", want)
		}
	}
}

func TestThePageHasTheNumbers(t *testing.T) {
	for name, number := range map[string]any{
		"welcome": KindWelcome, "redirect": KindRedirect, "notice": KindNotice, "sync": KindSync, "full sync": KindFullSync,
		"farewell": KindFarewell, "wait": KindWait, "part": KindPart,
		"ack": OpAck, "step": OpStep, "move": OpMove, "input": OpInput, "write": OpWrite, "call": OpCall,
		"destroy": OpDestroy, "ping": OpPing, "resync": OpResync, "guess": OpGuess, "keep": keepByte, "pack": fmt.Sprint(packBit, " to 255"),
		"drop": TagDrop, "remove": TagRemove, "changes": TagChanges, "add": TagAdd, "enter": TagEnter, "handover": TagHandover,
		"fields": TagFields, "destroyed": TagDestroyed, "checksum": TagChecksum, "motion": fmt.Sprint(MotionBase, " + group"),
		"reset": TagReset, "correction": TagCorrection, "prediction": TagPrediction, "written": TagWritten,
		"event": TagEvent, "reply": TagReply, "failure": TagFailure, "pong": TagPong,
	} {
		expectOnPage(t, fmt.Sprintf("| %v | %s |", number, name))
	}
	for name, zeros := range map[string]int{
		"next lane": itemNextLane, "step": itemStep, "ack": itemAck, "end": itemEnd, "lane": itemLane, "steps": itemSteps,
	} {
		expectOnPage(t, fmt.Sprintf("| `%s1` | %s |", strings.Repeat("0", zeros), name))
	}
	for i, slot := range builtInSlots {
		expectOnPage(t, fmt.Sprintf("| %d | `%s` |", i, slot.Name))
	}
	for _, kind := range kindNames {
		expectOnPage(t, "`"+kind+"`")
	}
	say := fmt.Sprintf
	expectOnPage(t,
		say("Version %d.", Version), say("subprotocol `%s`", Subprotocol), say("%d frozen", Frozen),
		say("| %d | Position: `vec32`, or with flag %d", HasPosition, Wide), say("| %d | Rotation:", HasRotation), say("| %d | Scale:", HasScale),
		say("| %d | `uint` progress: corrections applied in this epoch, in %dths", HasProgress, ProgressUnit),
		say("| %d | `string` movement mode, from this move on; up to %d bytes", HasMode, MaxMode),
		say("cover its time, up to %d ms", MaxStep.Milliseconds()),
		say("has %d **lanes**", maxLanes), say("up to %d **channels**", maxChannels), say("| %d bits, and a *sample*", laneBits),
		say("each up to %d", maxGridBits), say("2^k`, at most %d.", maxCodeBits),
		say("%d is a `u8`, %d a `uint`, and %d an `f32` times %d", formatByte, formatUint, formatFloat, inputUnits),
		say("`p` from %d, which is 0.49 mm, to %d", positionPlaces, positionPlaces+maxSpare),
		say("`q` from %d to %d", rotationPlaces, rotationPlaces+maxSpare),
		say("Every %v s both fall by %d if packs and keeps took over %d bytes in each 1/30 s, and rise by %[2]d if under %[4]d",
			gridWindow.Seconds(), spareStep, coarserAbove/30, finerBelow/30),
	)
}

func TestThePageHasEveryKeyOfTheJSON(t *testing.T) {
	for _, message := range []any{Hello{}, Welcome{}, Redirect{}, Notice{}, FarewellBody{}, Wait{}, ValueLimits{}, Schema{}} {
		for field := range reflect.TypeOf(message).Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			expectOnPage(t, "`"+key+"`")
		}
	}
}

func TestThePageHasTheCloseCodes(t *testing.T) {
	listed := map[int]string{}
	_, table, _ := strings.Cut(readPage(t), "| Code | Error | Cause |")
	for _, row := range regexp.MustCompile("(?m)^\\| ([0-9, to]+) \\| `([a-z`, -]+)` \\|").FindAllStringSubmatch(table, -1) {
		names := strings.Split(row[2], "`, `")
		for i, codes := range strings.Split(row[1], ", ") {
			from, to, _ := strings.Cut(codes, " to ")
			first, _ := strconv.Atoi(from)
			last, _ := strconv.Atoi(to)
			for code := first; code <= max(first, last); code++ {
				listed[code] = names[i%len(names)]
			}
		}
	}
	if !reflect.DeepEqual(listed, closeNames) {
		t.Errorf("the page has %v, and the code %v", listed, closeNames)
	}
}

func TestThePageHasARealPack(t *testing.T) {
	p := NewPacker(60)
	step := func(x float64) {
		op := Op{Kind: OpMove, Has: HasPosition, Entity: ecs.FromBits(1<<32 | 2), Epoch: 1, Position: r3.Vec{X: x}}
		p.Step([]Sample{{Op: op, Format: []byte{11, 12}}})
	}
	p.Ack(2, 0)
	step(1)
	expectOnPage(t, fmt.Sprintf("% x", p.Take()))
	p.Ack(4, 3*time.Millisecond)
	step(1 + 2.0/2048)
	step(1 + 4.0/2048)
	expectOnPage(t, fmt.Sprintf("% x", p.Take()))
}
