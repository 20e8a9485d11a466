package text

// A wordCache holds the tokens of recent words. Most of a module is a few dozen words, and
// finding one here by its first four bytes need not wait to learn where it ends.
type wordCache [1 << wordCacheBits]cachedWord

const (
	wordCacheBits = 9
	wordKeySize   = 16
)

type cachedWord struct {
	low, high           uint64 // the word and the byte that ends it, padded with zeros
	number              uint32
	row                 uint16
	tok                 token
	length, tokenLength uint8 // a label's token has its colon too
}

func (c *wordCache) slot(low uint64) *cachedWord {
	return &c[uint32(low)*0x9e3779b1>>(32-wordCacheBits)]
}

// wordMasks selects, by the length of a word, its bytes and the next.
var wordMasks = func() (masks [wordKeySize][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*(n+1)) - 1, 1<<(8*max(0, n-7)) - 1}
	}
	return masks
}()

// matches reports whether sixteen bytes of text start with the word.
func (w *cachedWord) matches(low, high uint64) bool {
	mask := &wordMasks[w.length%wordKeySize]
	return (low&mask[0]^w.low)|(high&mask[1]^w.high) == 0 && w.length != 0
}

// remember takes the token that a lexer has just made of the text.
func (w *cachedWord) remember(l *lexer, low, high uint64) {
	if length := l.to - l.from; length < wordKeySize && l.tok != tokInt {
		mask := &wordMasks[length]
		*w = cachedWord{low & mask[0], high & mask[1], uint32(l.number), l.row, l.tok, uint8(length), uint8(l.end - l.from)}
	}
}
