package document

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"aksrest/internal/fault"
)

func asUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEncodingsGiveTheSameText(t *testing.T) {
	const text = "a: é😀\ufffd\r\n"
	for name, saved := range map[string]string{
		"UTF-8":                text,
		"UTF-8 with a mark":    "\ufeff" + text,
		"UTF-16LE":             asUTF16(binary.LittleEndian, text),
		"UTF-16BE":             asUTF16(binary.BigEndian, text),
		"UTF-16LE with a mark": asUTF16(binary.LittleEndian, "\ufeff"+text),
		"UTF-16BE with a mark": asUTF16(binary.BigEndian, "\ufeff"+text),
	} {
		if got, err := Text([]byte(saved)); got != text || err != nil {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
	}
}

func TestBrokenTextIsRefused(t *testing.T) {
	start := asUTF16(binary.LittleEndian, "\ufeffa: 1\nb: ")
	for _, tc := range []struct {
		name, text string
		line       int
		want       string
	}{
		{"Latin-1", "a: \ufffd\nb: caf\xe9", 2, "0xE9"},
		{"half a surrogate pair", start + "\x3d\xd8x\x00", 2, "half a character"},
		{"an odd byte", start + "x", 2, "half a character"},
		{"UTF-16 appended to UTF-8", "a: 1\nb\x00:\x00", 2, "NUL"},
		{"UTF-32", "\xff\xfe\x00\x00a\x00\x00\x00", 0, "UTF-32"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := parseNamed("a", tc.text)
			checkRefusal(t, err, tc.line, tc.want)
		})
	}
}

func TestReadFileRefuses(t *testing.T) {
	dir := t.TempDir()
	for name, size := range map[string]int{"blank": 0, "huge": MaxBytes + 1} {
		if err := os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{".": "folder", "missing": "cannot read", "blank": "empty", "huge": "16 MiB"} {
		path := filepath.Join(dir, name)
		_, err := ReadFile(path)
		checkRefusal(t, err, 0, want)
		if got := fault.OriginOf(err).File; got != path {
			t.Errorf("the error names %q, want %q", got, path)
		}
	}
}

func TestReadFileReadsAPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev/fd")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	fmt.Fprint(w, "a: 1")
	w.Close()
	node, err := ReadFile(fmt.Sprintf("/dev/fd/%d", r.Fd()))
	if err != nil || compact(t, node) != `{"a":1}` {
		t.Errorf("got %+v, %v", node, err)
	}
}

func TestReadStopsAtTheLimit(t *testing.T) {
	stream := strings.NewReader(strings.Repeat(" ", MaxBytes+100))
	_, err := Read(fault.Origin{File: "stdin"}, stream)
	checkRefusal(t, err, 0, "16 MiB")
	if stream.Len() == 0 {
		t.Error("the stream was read to its end")
	}
}
