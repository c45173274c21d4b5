/**
 * Keeps a field to a length in code points. As with `maxlength`, only what is being put in is cut,
 * but between whole characters: `maxlength` would keep half of a flag.
 */
export function limit(field: HTMLInputElement, max: number): void {
  /** Where the new text starts. It ends at the caret. */
  let start = 0;
  const mark = () => {
    start = field.selectionStart ?? 0;
  };
  const cut = () => {
    const { value } = field;
    const caret = field.selectionEnd ?? value.length;
    const excess = [...value].length - max;
    if (excess <= 0 || !Intl.Segmenter) return;
    const fits = [...value.slice(0, caret)].slice(0, -excess).join("").length;
    const whole = new Intl.Segmenter().segment(value).containing(fits)?.index ?? 0;
    // An accent that does not fit must not take away the letter that was there before it.
    field.setRangeText("", start <= fits ? Math.max(start, whole) : whole, caret, "end");
  };
  // A change in the middle of a composition would break it off.
  field.addEventListener("beforeinput", (event) => event.isComposing || mark());
  field.addEventListener("input", (event) => (event as InputEvent).isComposing || cut());
  field.addEventListener("compositionstart", mark);
  field.addEventListener("compositionend", cut);
}
