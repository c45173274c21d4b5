/** A constructed sheet needs nothing of a content security policy. Safari has had them only since 16.4. */
export function addStyle(root: ShadowRoot, style: string): void {
  if (root.adoptedStyleSheets) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(style);
    root.adoptedStyleSheets = [sheet];
  } else root.append(Object.assign(document.createElement("style"), { textContent: style }));
}
