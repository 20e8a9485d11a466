package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// inheritWrapperAttrs is coro-wrapper-attrs. Clang calls await_suspend through a wrapper that has none of the
// coroutine's target attributes, so nothing could be inlined into it, and the handle would seem to escape there.
func inheritWrapperAttrs(c *pass.Context) error {
	m := c.Module
	for _, f := range m.Functions() {
		if !f.HasAttr(ir.AttrPresplitCoroutine) {
			continue
		}
		inherited := slices.Collect(m.Attrs(m.FilterAttrs(m.FunctionAttrs(f.Attrs), func(a ir.Attr) bool {
			return a.Kind == ir.AttrString || slices.Contains(optionAttrs, a.Kind) || slices.Contains(meaningAttrs, a.Kind) && a.Kind != ir.AttrStrictFP
		})))
		for i := range f.AllInsts() {
			id := f.CalledIntrinsic(i)
			if id != ir.IntrCoroAwaitSuspendVoid && id != ir.IntrCoroAwaitSuspendBool && id != ir.IntrCoroAwaitSuspendHandle {
				continue
			}
			wrapper := m.FunctionOf(f.Args(i)[2])
			if wrapper == nil || !wrapper.Linkage.IsLocal() || !wrapper.HasAttr(ir.AttrAlwaysInline) {
				continue
			}
			own := m.FunctionAttrs(wrapper.Attrs)
			if _, has := m.StringAttr(own, "target-features"); !has {
				wrapper.Attrs = m.WithFunctionAttrs(wrapper.Attrs, m.AddAttrs(own, inherited...))
				c.Changed(wrapper)
			}
		}
	}
	return nil
}
