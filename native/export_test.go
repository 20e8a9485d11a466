//go:build linux && (amd64 || arm64 || arm)

package native

// BindAs is Bind for a type that is made at run time.
var BindAs = (*Host).bind
