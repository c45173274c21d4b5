// A plugin is an entry point of the SDK that only some room types need. Its source is client/src/NAME/index.ts, which
// exports a function of that name, or for "steps" a class that makes one.
// The session calls it with itself if the welcome lists the name. client/src/plugins.ts must export it too.
//
// It may use any member of the core's objects that is not private, since its bundle is renamed as the core's is. So it
// works only with the core of the same build, and cannot use a platform's property that rename.mjs lists.
export const plugins = ["extrapolate", "level", "lists", "parenting", "predict", "weapon", "steps"];

// These entry points are built as plugins are, and only a page's own code calls them.
export const libraries = ["flat", "replay"];
