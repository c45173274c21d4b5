// The format's constants. This file imports nothing, which lets a bundler inline them.

/** Values are integers, in units of 1/4096 of the precision. Residuals count in steps, teleports on the grid. */
export const STEP = 4094;
export const GRID = 1024;

/** An axis's mode is the kind of its last event. As an event, DORMANT is none. */
export const DORMANT = 0;
export const NUDGE = 1;
export const GLIDE = 2;
export const HALT = 3;

/** A turn counts in this many to the radian. */
export const TURN_UNITS = 1048576;

/** Adding this and taking it off again rounds to the nearest integer, ties to even. It is 3 × 2⁵¹. */
export const ROUNDER = 6755399441055744;

// Where each decision's contexts start.
export const ON_TELEPORT = 4;
export const ON_EVENT = 5;
export const ON_HALT = 173;
export const ON_GLIDE = 185;
export const ON_FLIP = 200;
export const ON_SLOWING = 219;
export const ON_FOURTH = 220;
export const ON_LENGTH = 223;
export const ON_STEER = 314;

// Rows of contexts for a number's bit length.
export const AFTER_JOLT = 9;
export const VELOCITY = 10;
export const FOURTH = 11;
export const PLACE = 12;

// A stir is what the axes decoded so far say about the next one.
export const STIR_FIRST = 0;
export const STIR_QUIET = 1;
export const STIR_NUDGE = 2;
export const STIR_JOLT = 3;
export const STIR_GLIDE = 4;
export const STIR_HALT = 5;
export const STIR_POSITION = 6;
export const STIR_POSITION_JOLT = 7;
