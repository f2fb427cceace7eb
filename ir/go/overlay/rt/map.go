// Maps. Entries are appended to a sequence, so a loop over a map is a rising index. The sequence is
// stored in chunks, so growth neither copies it nor leaves garbage. A hash index of buckets finds an
// entry by its key. A deleted entry stays as a hole until the next rebuild.
//
// build/expression/map.c lays an entry out, with its key first, and instantiates the generic
// functions for each key type.

package rt

import "unsafe"

type Table struct {
	count       int // of live entries
	used        int // with the holes
	allocated   int // entries that have storage; at most capacity
	capacity    int // the value of used at which the table is rebuilt
	bucketMask  int // the number of buckets, a power of two, minus 1
	buckets     unsafe.Pointer
	chunks      unsafe.Pointer // an array of pointers; &firstChunk if one is enough
	firstChunk  unsafe.Pointer // the only one that may be shorter than chunkLength
	holes       unsafe.Pointer // a bit for each entry; nil if there are none
	firstLive   int            // only holes come before it
	epoch       *epoch         // nil until a loop needs it
	pointerMap  uint64
	stride      int
	valueOffset int
}

// A bucket lies within one cache line. Byte i of control is 0 if slot i is free, and otherwise the
// tag of the entry at indexes[i]. The top 16 bits are a Bloom filter of the hashes that found the
// bucket full, so deletion needs no tombstone.
type bucket struct {
	control uint64
	indexes [6]uint32
}

const (
	bucketBytes = int(unsafe.Sizeof(bucket{}))
	// Fewer than the slots, so some bucket never overflows and every search ends.
	entriesPerBucket = 4

	chunkShift               = 10
	chunkLength              = 1 << chunkShift
	minCapacity, maxCapacity = 8, 1 << 30
	allPointers              = 1<<63 | 3 // TP_RT_ALL_POINTERS

	slotLowBits, slotHighBits = 0x010101010101, 0x808080808080
)

func (m *Table) getChunk(index int) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Add(m.chunks, index>>chunkShift*8))
}

func (m *Table) getEntry(index int) unsafe.Pointer {
	return unsafe.Add(*m.getChunk(index), index&(chunkLength-1)*m.stride)
}

func (m *Table) getBucket(position int) *bucket {
	return (*bucket)(unsafe.Add(m.buckets, position&m.bucketMask*bucketBytes))
}

// Slots are numbered by the bit offset of their byte in control.
func (b *bucket) getIndex(slot int) *uint32 {
	return (*uint32)(unsafe.Add(unsafe.Pointer(b), 8+slot>>1))
}
func getFirstSlot(matches uint64) int { return countTrailingZeros(matches) & 0x38 }

// findZeroBytes may also report a byte of 1 above a zero one. No tag is 1, so a search for a tag never
// reports a free slot, nor the reverse.
func findZeroBytes(x uint64) uint64     { return (x - slotLowBits) &^ x & slotHighBits }
func getTag(hash uint64) uint64         { return max(hash&0xFF, 2) }
func getOverflowBit(hash uint64) uint64 { return 1 << 48 << (hash >> 8 & 15) }

// probe returns the key's entry, bucket and slot, or a nil entry. The table must have buckets.
//
//go:inline always
func probe[K comparable](m *Table, key K, hash uint64) (entry unsafe.Pointer, b *bucket, slot int) {
	tags := getTag(hash) * slotLowBits
	for position := int(hash >> 32); ; position++ {
		b = m.getBucket(position)
		for matches := findZeroBytes(b.control ^ tags); matches != 0; matches &= matches - 1 {
			slot = getFirstSlot(matches)
			if entry = m.getEntry(int(*b.getIndex(slot))); *(*K)(entry) == key {
				return entry, b, slot
			}
		}
		if b.control&getOverflowBit(hash) == 0 {
			return nil, nil, 0
		}
	}
}

// The hash comes first, since an unhashable key panics even with an empty map.
func findKey[K comparable](m *Table, key K) unsafe.Pointer {
	hash := hashKey(key)
	if m != nil && m.count > 0 {
		if entry, _, _ := probe(m, key, hash); entry != nil {
			return unsafe.Add(entry, m.valueOffset)
		}
	}
	return nil
}

//go:inline always
func (m *Table) addToIndex(hash uint64, index int) {
	for position := int(hash >> 32); ; position++ {
		b := m.getBucket(position)
		if free := findZeroBytes(b.control); free != 0 {
			slot := getFirstSlot(free)
			b.control |= getTag(hash) << slot
			*b.getIndex(slot) = uint32(index)
			return
		}
		b.control |= getOverflowBit(hash)
	}
}

// Hashing a batch first lets the cache misses of its insertions overlap.
//
//go:inline never
func fillIndex[K comparable](m *Table) {
	var hashes [16]uint64
	for start := 0; start < m.count; start += len(hashes) {
		batch := hashes[:min(len(hashes), m.count-start)]
		for i := range batch {
			batch[i] = hashKey(*(*K)(m.getEntry(start + i)))
		}
		for i, hash := range batch {
			m.addToIndex(hash, start+i)
		}
	}
}

// insertKey returns where the key's value is, which is zero if the key is new. An equal key is
// replaced too, as +0 is by -0.
func insertKey[K comparable](m *Table, key K) unsafe.Pointer {
	hash := hashKey(key)
	var entry unsafe.Pointer
	if m.count > 0 {
		entry, _, _ = probe(m, key, hash)
	}
	if entry == nil {
		if m.used == m.allocated && m.grow() {
			fillIndex[K](m)
		}
		m.addToIndex(hash, m.used)
		entry = m.getEntry(m.used)
		m.used++
		m.count++
	}
	*(*K)(entry) = key
	return unsafe.Add(entry, m.valueOffset)
}

// The key's bytes may change afterwards, so a new entry gets a copy.
func insertBorrowedString(m *Table, key string) unsafe.Pointer {
	if value := findKey(m, key); value != nil {
		return value
	}
	return insertKey(m, CloneString(key))
}

func deleteKey[K comparable](m *Table, key K) {
	hash := hashKey(key)
	if m == nil || m.count == 0 {
		return
	}
	entry, b, slot := probe(m, key, hash)
	if entry == nil {
		return
	}
	if m.holes == nil {
		m.holes = alloc(m.getHoleBytes(), 0)
	}
	index := int(*b.getIndex(slot))
	*(*uint64)(unsafe.Add(m.holes, index>>6*8)) |= 1 << (index & 63)
	b.control &^= 0xFF << slot
	zero(entry, int64(m.stride))
	m.count--
}

func (m *Table) getHoleBytes() int64  { return int64(m.capacity/64+1) * 8 }
func (m *Table) getIndexBytes() int64 { return int64((m.bucketMask + 1) * bucketBytes) }

// findBit returns the first index in [from, m.used) that is a hole, or with all bits of `invert` set
// that is live; else m.used.
func (m *Table) findBit(from int, invert uint64) int {
	if m.holes == nil {
		return max(from, m.used&^int(invert))
	}
	for ; from < m.used; from = from&^63 + 64 {
		if bits := (load64(m.holes, from>>6*8) ^ invert) >> (from & 63); bits != 0 {
			return min(from+countTrailingZeros(bits), m.used)
		}
	}
	return m.used
}

func (m *Table) findHole(from int) int { return m.findBit(from, 0) }
func (m *Table) findLive(from int) int { return m.findBit(from, 1<<64-1) }

// countContiguous returns how many entries from index on are in its chunk.
func countContiguous(index int) int { return chunkLength - index&(chunkLength-1) }

// truncate zeroes the entries from m.count on.
func (m *Table) truncate() {
	for index := m.count; index < m.used; index += countContiguous(index) {
		zero(m.getEntry(index), int64(min(countContiguous(index), m.used-index)*m.stride))
	}
}

func (m *Table) removeHoles() {
	to := m.findHole(0)
	for from := m.findLive(to); from < m.used; from = m.findLive(from) {
		for end := m.findHole(from); from < end; {
			count := min(end-from, countContiguous(from), countContiguous(to))
			Move(m.getEntry(to), m.getEntry(from), int64(count*m.stride))
			from, to = from+count, to+count
		}
	}
	m.truncate()
	m.endEpoch(m.holes)
}

// resizeChunks lets the table hold capacity entries, and drops the chunks beyond those. Only the first
// chunk is allocated now.
func (m *Table) resizeChunks(capacity int) {
	if length := min(capacity, chunkLength); length > m.allocated {
		chunk := alloc(int64(length*m.stride), m.pointerMap)
		Move(chunk, m.firstChunk, int64(m.used*m.stride))
		m.firstChunk, m.allocated = chunk, length
	}
	m.capacity, m.allocated = capacity, min(m.allocated, capacity)
	chunks := unsafe.Pointer(&m.firstChunk)
	if capacity > chunkLength {
		chunks = alloc(int64(capacity>>chunkShift*8), allPointers)
		if m.allocated > chunkLength {
			Move(chunks, m.chunks, int64(m.allocated>>chunkShift*8))
		}
		*(*unsafe.Pointer)(chunks) = m.firstChunk
	}
	m.chunks = chunks
}

// reserve gives a table without holes an empty index, and capacity for at least minCount entries.
func (m *Table) reserve(minCount int) {
	capacity := minCapacity
	for capacity < minCount {
		capacity *= 2
	}
	if capacity > maxCapacity {
		fatal("a map has too many entries")
	}
	if mask := capacity/entriesPerBucket - 1; mask == m.bucketMask {
		zero(m.buckets, m.getIndexBytes())
	} else {
		m.buckets, m.bucketMask = nil, mask
		m.buckets = alloc(m.getIndexBytes(), 0)
	}
	m.resizeChunks(capacity)
}

// grow makes storage for one more entry. It returns true if the index must be filled again.
//
//go:inline never
func (m *Table) grow() (isIndexEmpty bool) {
	// With a third of the entries holes, compacting is better than spreading over more memory.
	isIndexEmpty = m.used == m.capacity || 3*m.count <= 2*m.used && 4*m.used >= m.capacity
	if isIndexEmpty {
		if m.holes != nil {
			m.removeHoles()
		}
		m.reserve(m.count + m.count/2)
	}
	if m.used == m.allocated {
		*m.getChunk(m.used) = alloc(int64(chunkLength*m.stride), m.pointerMap)
		m.allocated += chunkLength
	}
	return isIndexEmpty
}

func makeMap(hint, stride, valueOffset int, pointerMap uint64) *Table {
	const maxHintedBytes = 1 << 28
	m := &Table{stride: stride, valueOffset: valueOffset, pointerMap: pointerMap}
	if hint > minCapacity && hint < maxHintedBytes/max(stride, 8) {
		m.reserve(hint)
	}
	return m
}

func mapClear(m *Table) {
	if m != nil && m.used > 0 {
		m.count = 0
		m.truncate()
		zero(m.buckets, m.getIndexBytes())
		m.endEpoch(nil)
	}
}

func cloneBytes(from unsafe.Pointer, size int64, pointerMap uint64) unsafe.Pointer {
	to := alloc(size, pointerMap)
	Move(to, from, size)
	return to
}

func MapClone(m *Table) *Table {
	clone := makeMap(0, m.stride, m.valueOffset, m.pointerMap)
	if m.count == 0 {
		return clone
	}
	clone.resizeChunks(m.capacity)
	Move(clone.firstChunk, m.firstChunk, int64(clone.allocated*m.stride))
	for ; clone.allocated < m.used; clone.allocated += chunkLength {
		*clone.getChunk(clone.allocated) = cloneBytes(m.getEntry(clone.allocated), int64(chunkLength*m.stride), m.pointerMap)
	}
	clone.count, clone.used, clone.bucketMask = m.count, m.used, m.bucketMask
	clone.buckets = cloneBytes(m.buckets, m.getIndexBytes(), 0)
	if m.holes != nil {
		clone.holes = cloneBytes(m.holes, m.getHoleBytes(), 0)
	}
	return clone
}

func MapLength(m *Table) int {
	if m == nil {
		return 0
	}
	return m.count
}

// Entries keep their indexes during an epoch. A loop that began in an earlier one finds its position
// again from the holes that were removed since.
type epoch struct {
	removedHoles unsafe.Pointer // nil if the map was cleared
	next         *epoch
}

func (m *Table) endEpoch(removedHoles unsafe.Pointer) {
	m.used, m.firstLive, m.holes = m.count, 0, nil
	if m.epoch != nil {
		*m.epoch = epoch{removedHoles, new(epoch)}
		m.epoch = m.epoch.next
	}
}

func (e *epoch) translateIndex(index int) int {
	if e.removedHoles == nil {
		return 0
	}
	holeCount := countOnes(load64(e.removedHoles, index>>6*8) & (1<<(index&63) - 1))
	for word := range index >> 6 {
		holeCount += countOnes(load64(e.removedHoles, word*8))
	}
	return index - holeCount
}

// An Iterator does not visit the entries that are added after it starts.
type Iterator struct {
	table     *Table
	epoch     *epoch
	next, end int
}

func StartIterator(m *Table) Iterator {
	if m == nil || m.count == 0 {
		return Iterator{}
	}
	if m.epoch == nil {
		m.epoch = new(epoch)
	}
	m.firstLive = m.findLive(m.firstLive)
	return Iterator{m, m.epoch, m.firstLive, m.used}
}

func (it Iterator) skipHoles() Iterator {
	for ; it.epoch != it.table.epoch; it.epoch = it.epoch.next {
		it.next, it.end = it.epoch.translateIndex(it.next), it.epoch.translateIndex(it.end)
	}
	it.next = it.table.findLive(it.next)
	return it
}

// AdvanceIterator returns the next entry, or a nil key.
func AdvanceIterator(it *Iterator) (key, value unsafe.Pointer) {
	m := it.table
	if it.next < it.end && (it.epoch != m.epoch || m.holes != nil) {
		*it = it.skipHoles()
	}
	if it.next >= it.end {
		return nil, nil
	}
	entry := m.getEntry(it.next)
	it.next++
	return entry, unsafe.Add(entry, m.valueOffset)
}
