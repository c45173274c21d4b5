// Package client holds the browser SDK as one ES module, which the server
// serves at umpire.js under its mount. The source is the TypeScript in src.
package client

import "embed"

// Bundle is the minified SDK with its plugins inside, so that it can be served by itself.
// The umpire.js of Files is smaller, and loads them from beside it. Callers must not modify it.
//
//go:embed whole.bundle.js
var Bundle []byte

// Status is the minified status overlay, which is served beside the SDK as status.js. Callers must not modify it.
//
//go:embed dist/status.js
var Status []byte

// Follow is the minified module that follows moves, which is served as follow.js. Callers must not modify it.
//
//go:embed dist/follow.js
var Follow []byte

// Files holds, under dist, the SDK's modules and their declarations, as `umpire gen` writes them.
//
//go:embed dist
var Files embed.FS
