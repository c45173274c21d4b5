/** The bundler puts a hash of the core in its place. Short names differ between builds, so plugins.js fits only its own. */
export const BUILD: string = "BUILD-STAMP";
