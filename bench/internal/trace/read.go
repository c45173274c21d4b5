package trace

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

var columns = [...]string{"sync", "entity", "x", "y", "z", "qx", "qy", "qz", "qw"}

const (
	// These are places in columns. The quaternion's four are the last.
	syncColumn, entityColumn, firstRotationColumn = 0, 1, 5
	// maxTitleLines is how far down a file its header may be.
	maxTitleLines = 20
	// unitTolerance is how far off 1 a quaternion's squared length may be before the codec normalises it.
	unitTolerance = 0.02
)

// A Trace is where entities were at each of a run of syncs.
type Trace struct {
	syncs    [][]row // in order of their numbers
	entities int
	missing  int64 // numbers between the first and the last that have no row
}

type row struct {
	entity, line int32
	position     r3.Vec
	rotation     quat.Number
}

// A layout is how a file writes its rows.
type layout struct {
	separator rune
	index     [len(columns)]int
	width     int // fields in the header
	line      int // of the header
	notation  notation
}

// Read parses CSV with the columns sync, entity, x, y, z, qx, qy, qz and qw.
// Rows and columns may come in any order. An error names the line.
func Read(file io.Reader) (*Trace, error) {
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	l, body, err := readHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if err != nil {
		return nil, err
	}
	body = l.withoutComments(body)
	l.learnNotation(body)
	bySync, entities := map[int64][]row{}, map[string]int32{}
	var hashes hashes
	for record, err := range l.records(body) {
		if err != nil {
			return nil, err
		}
		sync, name, r, err := l.parse(record.fields)
		if err != nil {
			return nil, record.fault(err)
		}
		hashes.note(record)
		entity, known := entities[name]
		if !known {
			entity = int32(len(entities))
			entities[strings.Clone(name)] = entity
		}
		r.entity, r.line = entity, int32(record.line)
		rows := bySync[sync]
		if rows == nil {
			rows = make([]row, 0, len(bySync[sync-1]))
		}
		bySync[sync] = append(rows, r)
	}
	if err := hashes.doubt(l, entities); err != nil {
		return nil, err
	}
	return assemble(bySync, len(entities))
}

// A record is a row as text. Its fields last only until the next is read.
type record struct {
	line   int
	fields []string
}

// records yields the rows below the header that are not blank, and ends after an error.
func (l *layout) records(body string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for reader := l.reader(body); ; {
			fields, err := reader.Read()
			if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(record{}, fmt.Errorf("line %d: %w", l.line+malformed.StartLine, malformed.Err))
			}
			if err != nil { // a string has no other fault but its end
				return
			}
			line, _ := reader.FieldPos(0)
			if slices.ContainsFunc(fields, filled) && !yield(record{l.line + line, fields}, nil) {
				return
			}
		}
	}
}

func filled(field string) bool { return strings.TrimSpace(field) != "" }

func (l *layout) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = l.separator, -1, true
	r.TrimLeadingSpace = l.separator != '\t'
	return r
}

// readHeader reads up to the first line that names every column, and returns the text after it.
func readHeader(text string) (*layout, string, error) {
	nearest, lacks := 1, columns[:]
	for number := 1; number <= maxTitleLines; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if strings.ContainsRune(line, 0) {
			return nil, "", fmt.Errorf("line %d is not UTF-8 text: save the file as CSV in UTF-8", number)
		}
		line = strings.ToLower(strings.TrimLeft(line, "\uFEFF#"))
		for _, separator := range ",;\t|" {
			l := &layout{separator: separator, line: number}
			names, _ := l.reader(line).Read() // a line that is not CSV names nothing
			absent, err := l.locate(names)
			if len(absent) == 0 {
				return l, text, err
			} else if len(absent) < len(lacks) {
				nearest, lacks = number, absent
			}
		}
	}
	return nil, "", fmt.Errorf("line %d: want the header %s, but found no column named %s", nearest, strings.Join(columns[:], ","), strings.Join(lacks, ", "))
}

// locate finds the columns among a header's names, and returns those that are not there.
func (l *layout) locate(names []string) (absent []string, err error) {
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	l.width = len(names)
	for i, column := range columns {
		if l.index[i] = slices.Index(names, column); l.index[i] < 0 {
			absent = append(absent, column)
		} else if slices.Contains(names[l.index[i]+1:], column) {
			err = fmt.Errorf("line %d: two columns are named %s", l.line, column)
		}
	}
	return absent, err
}

func (l *layout) parse(fields []string) (sync int64, entity string, r row, err error) {
	if len(fields) > l.width && slices.ContainsFunc(fields[l.width:], filled) || len(fields) <= slices.Max(l.index[:]) {
		return 0, "", r, fmt.Errorf("found %d fields, but the header has %d", len(fields), l.width)
	}
	var values [len(columns)]float64
	for i, column := range columns {
		field := strings.TrimSpace(fields[l.index[i]])
		if field == "" {
			return 0, "", r, fmt.Errorf("%s is empty: leave out the row of an entity that is not there", column)
		}
		if i == entityColumn {
			entity = field
			continue
		}
		values[i], err = l.notation.parse(field)
		if err != nil {
			return 0, "", r, fmt.Errorf("%s is %.40q: %w", column, field, err)
		}
	}
	if values[0] != math.Trunc(values[0]) || math.Abs(values[0]) > 1<<53 {
		return 0, "", r, fmt.Errorf("sync is %v: want a whole number that counts syncs, not a time", values[0])
	}
	q := quat.Number{Imag: values[5], Jmag: values[6], Kmag: values[7], Real: values[8]}
	if squared := dot(q, q); math.Abs(squared-1) >= unitTolerance {
		return 0, "", r, fmt.Errorf("qx, qy, qz and qw have length %.4g: want a unit quaternion, such as 0,0,0,1", math.Sqrt(squared))
	}
	return int64(values[0]), entity, row{position: r3.Vec{X: values[2], Y: values[3], Z: values[4]}, rotation: q}, nil
}

func dot(a, b quat.Number) float64 {
	return a.Real*b.Real + a.Imag*b.Imag + a.Jmag*b.Jmag + a.Kmag*b.Kmag
}

func assemble(bySync map[int64][]row, entities int) (*Trace, error) {
	numbers := slices.Sorted(maps.Keys(bySync))
	if len(numbers) < 2 {
		return nil, fmt.Errorf("found rows for %d syncs: want at least 2, since the first is the full state and does not count", len(numbers))
	}
	t := &Trace{entities: entities, missing: numbers[len(numbers)-1] - numbers[0] + 1 - int64(len(numbers))}
	for _, number := range numbers {
		rows := bySync[number]
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.entity, b.entity) })
		for i := 1; i < len(rows); i++ {
			if rows[i].entity == rows[i-1].entity {
				return nil, fmt.Errorf("line %d: this entity already has a row for sync %d, on line %d", rows[i].line, number, rows[i-1].line)
			}
		}
		t.syncs = append(t.syncs, rows)
	}
	return t, nil
}
