// As much of WASI's first preview as Go's runtime asks for. A step has a clock, random bytes and the console, and no files.

const SUCCESS = 0;
const BAD_FILE = 8;
const UNSUPPORTED = 52;
/** The most that `getRandomValues` fills at once. */
const MAX_RANDOM = 65536;

type Call = (...args: never[]) => number;

/** Returns every function that a module imports from WASI. `print` takes what it writes to either output. */
export function wasiFor(
  module: WebAssembly.Module,
  memory: () => ArrayBuffer,
  print: (text: string) => void,
): Record<string, Call> {
  const view = () => new DataView(memory());
  const decoder = new TextDecoder();
  // An address arrives signed, and a module may have more than 2 GB.
  const put = (at: number, n: number) => view().setUint32(at >>> 0, n, true);
  const get = (at: number) => view().getUint32(at >>> 0, true);
  const none = (count: number, size: number) => {
    put(count, 0);
    put(size, 0);
    return SUCCESS;
  };
  const known: Record<string, Call> = {
    args_sizes_get: none,
    environ_sizes_get: none,
    args_get: () => SUCCESS,
    environ_get: () => SUCCESS,
    sched_yield: () => SUCCESS,
    fd_prestat_get: () => BAD_FILE,
    clock_time_get(clock: number, _precision: bigint, at: number) {
      // Go takes a monotonic time of 0 for a broken clock.
      const ms = clock ? performance.now() + 1 : Date.now();
      view().setBigUint64(at >>> 0, BigInt(Math.round(ms * 1e6)), true);
      return SUCCESS;
    },
    random_get(at: number, size: number) {
      for (let done = 0; done < size; done += MAX_RANDOM) {
        crypto.getRandomValues(new Uint8Array(memory(), (at >>> 0) + done, Math.min(size - done, MAX_RANDOM)));
      }
      return SUCCESS;
    },
    fd_write(_file: number, parts: number, count: number, written: number) {
      let total = 0;
      for (let at = parts; at < parts + 8 * count; at += 8) {
        print(decoder.decode(new Uint8Array(memory(), get(at), get(at + 4)), { stream: true }));
        total += get(at + 4);
      }
      put(written, total);
      return SUCCESS;
    },
    // A page cannot sleep, so Go's wait ends at once, with no event.
    poll_oneoff(_subscriptions: number, _events: number, _count: number, happened: number) {
      put(happened, 0);
      return SUCCESS;
    },
    proc_exit(code: number) {
      throw new Error(`it exited with the status ${code}`);
    },
  };
  return Object.fromEntries(
    WebAssembly.Module.imports(module).map(({ name }) => [name, known[name] ?? (() => UNSUPPORTED)]),
  );
}
