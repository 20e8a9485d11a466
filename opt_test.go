package tenon_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/pass"
)

func TestAPassThatBreaksTheModuleIsBlamed(t *testing.T) {
	dropReturns := func(c *pass.Context) error {
		for _, f := range c.Module.Definitions() {
			f.Erase(f.Last(f.Entry()))
		}
		return nil
	}
	silent := pass.Pass{Name: "silent", Run: dropReturns}
	reporting := pass.Pass{Name: "reporting", ReportsChanges: true, Run: func(c *pass.Context) error {
		c.Changed(c.Module.Definitions()...)
		return dropReturns(c)
	}}
	for _, c := range []struct {
		pipeline string
		options  tenon.OptOptions
		want     string
	}{
		{"silent", tenon.OptOptions{}, "in function @f: after silent: "},
		{"dce,reporting", tenon.OptOptions{}, "in function @f: after dce,reporting: "},
		{"dce,reporting,dce", tenon.OptOptions{VerifyEach: true}, "in function @f: after reporting: "},
		{"silent", tenon.OptOptions{DisableVerify: true}, "<nil>"},
	} {
		m, err := tenon.Read("in.ll", []byte("define void @f() {\n  fence seq_cst\n  ret void\n}"), tenon.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c.options.Passes = []pass.Pass{silent, reporting}
		if _, err := tenon.Opt(m, c.pipeline, c.options); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.pipeline, err, c.want)
		}
	}
}

func TestNoPanicLeavesACall(t *testing.T) {
	_, opt := tenon.Opt(nil, "dce", tenon.OptOptions{})
	for _, err := range []error{opt, tenon.Verify(nil, tenon.Options{}).Err(), tenon.Write(io.Discard, nil, tenon.Text, tenon.Options{})} {
		if !strings.Contains(fmt.Sprint(err), "internal error") {
			t.Errorf("got %v", err)
		}
	}
}
