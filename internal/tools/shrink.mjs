// Keeps the SDK's bundle under its size limit.
import { gzipSync } from "node:zlib";
import { minify } from "terser";

const LIMIT = 24_000; // bytes, gzipped at the default level

// Properties that only the SDK's own objects have, and that may therefore be renamed. None may be
// a name in the public API, on the wire or in the platform.
const internal = `abandon accepted ack act added advance afterStep agenda applied axes backedUp before
  beforeStep behind blend byte callback centre change channels check choose commit contract controls copies copy
  correct correction count deadline decided deflected destroyed detach disconnect dormant draw drawTime drive
  driver drivers emit enteredAt epoch eventful eventSize exact extent fail failed fastest feet fixed32 float
  flush flushedAt flushIfStill forget format fourth frame gap grid groupCount hurry idle index int interpolate
  isJolt joined keepAlive landing largest last late leash listeners live long mask micros mismatch models mood
  more moveFormat movers moving negative newest newestTime number oldest on onWrite op ownership pending places
  playhead poll pong prediction predictions prune quarter quat quiet raw read readState reconcile record refused
  release removed report reports requests reserve residual restart rpc samples save scene seek session show
  shown sinceJolt skip slide slot solids sought standing stepper stop stopped sync take target tell time told
  touch touched track uint unsent uplink urgent usedAt value vec waiting welcome wide wrap write writes`.split(/\s+/);

/** For esbuild's mangleProps. */
export const internalProperties = new RegExp(`^(${internal.join("|")})$`);

/** Returns esbuild's output made smaller, and whether that is within the limit. */
export async function shrink(text) {
  const { code } = await minify(text, {
    module: true,
    ecma: 2022,
    compress: {
      passes: 3,
      hoist_funs: true,
      if_return: false,
      keep_fargs: false,
      lhs_constants: false,
      pure_getters: true,
      unsafe_arrows: true,
      unsafe_methods: true,
    },
  });
  const size = gzipSync(code).length;
  if (size >= LIMIT) console.error(`the SDK is ${size} bytes gzipped, and must stay under ${LIMIT}`);
  return { code, fits: size < LIMIT };
}
