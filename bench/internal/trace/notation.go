package trace

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A notation is how a file writes numbers. One mark is for decimals throughout, and the other may group thousands.
type notation struct {
	decimal string // "." or ",", or "" if no number shows which
	line    int    // of the first that does
}

var (
	// eitherWay matches numbers such as 1,200 and 1.200, whose mark could be for decimals or for thousands.
	eitherWay = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped matches a whole part with its thousands marked, by the decimal mark that goes with it.
	grouped = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+$`),
		",": regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(\.\d{3})+$`),
	}
	// spacedOut matches a number with spaces or apostrophes between its thousands, which are never decimal marks.
	spacedOut = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([\pZ'’]\d{3})+([.,]\d*)?$`)
	spacing   = regexp.MustCompile(`[\pZ'’]`)
	otherMark = map[string]string{".": ",", ",": "."}
)

// untypeset undoes what a spreadsheet does in some languages: a true minus sign, and spacing between thousands.
func untypeset(field string) string {
	number := strings.ReplaceAll(field, "\u2212", "-")
	plain := strings.Trim(number, "+-.,0123456789") == "" // far quicker to tell than a match
	if !plain && spacedOut.MatchString(number) {
		return spacing.ReplaceAllString(number, "")
	}
	return number
}

// learnNotation looks for the first number that can be read in only one way.
// Where commas part the fields, a point needs no such proof.
func (l *layout) learnNotation(body string) {
	for record, err := range l.records(body) {
		if err != nil { // which Read will report
			return
		}
		for column, at := range l.index {
			if column == entityColumn || at >= len(record.fields) {
				continue
			}
			number := untypeset(strings.TrimSpace(record.fields[at]))
			// No part of a unit quaternion is in the thousands.
			certain := column >= firstRotationColumn || l.separator == ',' && !strings.Contains(number, ",")
			if mark := decimalMark(number, certain); mark != "" {
				l.notation = notation{mark, record.line}
				return
			}
		}
	}
}

// decimalMark returns the mark that a number shows to be the decimal one, or "". If it is certain, a lone mark is not for thousands.
func decimalMark(number string, certain bool) string {
	at := strings.LastIndexAny(number, ".,")
	if at < 0 || !certain && eitherWay.MatchString(number) {
		return ""
	}
	last := number[at : at+1]
	switch {
	case strings.Count(number, last) == 1:
		return last
	case grouped[otherMark[last]].MatchString(number):
		return otherMark[last]
	}
	return "" // it is no number
}

func (n notation) parse(field string) (float64, error) {
	number := untypeset(field)
	if n.decimal == "" && eitherWay.MatchString(number) {
		return 0, errors.New("its mark may be for thousands or for decimals, and no other number shows which: leave out the mark, or add a 0 after the decimals")
	}
	if other := otherMark[n.decimal]; other != "" && strings.Contains(number, other) {
		whole, fraction, _ := strings.Cut(number, n.decimal)
		if !grouped[n.decimal].MatchString(whole) {
			return 0, fmt.Errorf("line %d shows that the decimal mark is %q, so %q can only part thousands", n.line, n.decimal, other)
		}
		number = strings.ReplaceAll(whole, other, "") + "." + fraction
	} else if n.decimal == "," {
		number = strings.Replace(number, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errors.New("want a finite number such as -1234.5")
	}
	return value, nil
}
