package document

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const saveAsUTF8 = "save it as UTF-8 (in PowerShell: Set-Content -Encoding utf8)"

// Text turns UTF-8 or UTF-16, with or without a byte-order mark, into UTF-8
// without one. Bytes that are no text are an error, never replaced. Line ends
// stay as they are.
func Text(data []byte) (string, error) {
	return source{text: string(data)}.decode()
}

func (s source) decode() (string, error) {
	raw := s.text
	if len(raw) > MaxBytes {
		return "", tooLarge(s.origin)
	}
	if strings.HasPrefix(raw, "\xff\xfe\x00\x00") || strings.HasPrefix(raw, "\x00\x00\xfe\xff") {
		return "", s.errorf(0, "the text is UTF-32, which is not supported").WithHint(saveAsUTF8)
	}
	if order, ok := utf16Order(raw); ok {
		var err error
		if s.text, err = s.decodeUTF16(order); err != nil {
			return "", err
		}
	}
	if !utf8.ValidString(s.text) {
		offset := firstInvalid(s.text)
		return "", s.errorf(s.lineAt(offset), "byte 0x%02X is not valid UTF-8", s.text[offset]).WithHint(saveAsUTF8)
	}
	if offset := strings.IndexByte(s.text, 0); offset >= 0 {
		return "", s.errorf(s.lineAt(offset), "there is a NUL byte, so this is not text or mixes encodings").WithHint(saveAsUTF8)
	}
	// Tools that convert a file often add a mark in front of the one that it had.
	return strings.TrimLeft(s.text, "\ufeff"), nil
}

// utf16Order goes by the mark, or else by the zero half of a first ASCII character.
func utf16Order(raw string) (order unicode.Endianness, ok bool) {
	if len(raw) < 2 {
		return order, false
	}
	switch {
	case raw[:2] == "\xff\xfe", raw[0] != 0 && raw[0] < utf8.RuneSelf && raw[1] == 0:
		return unicode.LittleEndian, true
	case raw[:2] == "\xfe\xff", raw[0] == 0 && raw[1] != 0 && raw[1] < utf8.RuneSelf:
		return unicode.BigEndian, true
	}
	return order, false
}

func (s source) decodeUTF16(order unicode.Endianness) (string, error) {
	// The decoder would replace what is broken, so it is given only what is sound.
	sound := soundUTF16(s.text, order)
	text, err := unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().String(s.text[:sound])
	if err != nil || sound < len(s.text) {
		return "", s.errorf(1+strings.Count(text, "\n"), "the UTF-16 text has half a character").WithHint(saveAsUTF8)
	}
	return text, nil
}

// soundUTF16 gives the length of the start of raw that holds whole characters.
func soundUTF16(raw string, order unicode.Endianness) int {
	unit := func(i int) rune {
		if order == unicode.BigEndian {
			return rune(raw[i])<<8 | rune(raw[i+1])
		}
		return rune(raw[i+1])<<8 | rune(raw[i])
	}
	i := 0
	for ; i+2 <= len(raw); i += 2 {
		if !utf16.IsSurrogate(unit(i)) {
			continue
		}
		if i+4 > len(raw) || utf16.DecodeRune(unit(i), unit(i+2)) == utf8.RuneError {
			break
		}
		i += 2
	}
	return i
}

func firstInvalid(text string) int {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return i
		}
	}
	return len(text)
}
