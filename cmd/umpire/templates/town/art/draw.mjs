// Draws all of the game's pictures: `npm run art`. To paint your own instead, overwrite the files and delete this folder.
import { props } from "./props.mjs";
import { sprites } from "./sprites.mjs";
import { tiles } from "./tiles.mjs";

const file = (path) => new URL(`../${path}.png`, import.meta.url);

tiles.save(file("maps/tiles"));
props.save(file("maps/props"));
for (const [name, picture] of Object.entries(sprites)) picture.save(file(`web/sprites/${name}`));
