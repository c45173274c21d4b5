/** Listens to the page, where there is one, until the signal aborts. Capturing also hears the document's events. */
export function onPage(type: string, signal: AbortSignal, listener: (event: Event) => void): void {
  globalThis.addEventListener?.(type, listener, { signal, capture: true });
}
