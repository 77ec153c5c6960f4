package frontal

import (
	"container/heap"
	"maps"
	"slices"
)

// dissect returns a tree over the elements, and its root. It joins next the two neighbouring clusters whose
// front would be smallest, which builds a nested dissection from the leaves up and needs no geometry.
func dissect(leaves []*front, sharers [][]int) *front {
	clusters := slices.Clone(leaves)
	shared, border, pivots := make([]map[int]int, len(leaves)), make([]int, len(leaves)), make([]int, len(leaves))
	for i := range shared {
		shared[i] = map[int]int{}
	}
	for _, s := range sharers {
		if len(s) == 2 {
			shared[s[0]][s[1]]++
			shared[s[1]][s[0]]++
			border[s[0]]++
			border[s[1]]++
		}
	}
	queue := &pairs{}
	offer := func(a int) {
		for b, rows := range shared[a] {
			if b < a {
				heap.Push(queue, pair{border[a] + border[b] - rows, a, b})
			}
		}
	}
	for a := range leaves {
		offer(a)
	}
	for queue.Len() > 0 {
		p, joined := heap.Pop(queue).(pair), len(clusters)
		if clusters[p.a] == nil || clusters[p.b] == nil {
			continue
		}
		neighbours := maps.Clone(shared[p.a])
		for c, rows := range shared[p.b] {
			neighbours[c] += rows
		}
		delete(neighbours, p.a)
		delete(neighbours, p.b)
		for c, rows := range neighbours {
			delete(shared[c], p.a)
			delete(shared[c], p.b)
			shared[c][joined] = rows
		}
		// A front with few pivots is not worth moving through memory, so its parent takes them over.
		parent, size := &front{}, p.size
		pivots = append(pivots, shared[p.a][p.b])
		for _, c := range []int{p.a, p.b} {
			k := pivots[c]
			if k > 0 && frontWork(k+pivots[joined], size+k) < frontWork(k, border[c]+k)+frontWork(pivots[joined], size) {
				parent.children, pivots[joined], size = append(parent.children, clusters[c].children...), pivots[joined]+k, size+k
			} else {
				parent.children = append(parent.children, clusters[c])
			}
		}
		clusters = append(clusters, parent)
		shared, border = append(shared, neighbours), append(border, border[p.a]+border[p.b]-2*shared[p.a][p.b])
		clusters[p.a], clusters[p.b], shared[p.a], shared[p.b] = nil, nil, nil, nil
		offer(joined)
	}
	// What is left are parts that share no row.
	clusters = slices.DeleteFunc(clusters, func(f *front) bool { return f == nil })
	for len(clusters) > 1 {
		clusters = append(clusters[2:], &front{children: []*front{clusters[0], clusters[1]}})
	}
	return clusters[0]
}

// pair is two clusters, and the size of the front that would join them.
type pair struct{ size, a, b int }

// pairs is a heap in a total order, so that the tree does not depend on the order of a map.
type pairs []pair

func (h pairs) Len() int      { return len(h) }
func (h pairs) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *pairs) Push(x any)   { *h = append(*h, x.(pair)) }

func (h pairs) Less(i, j int) bool {
	return slices.Compare([]int{h[i].size, h[i].a, h[i].b}, []int{h[j].size, h[j].a, h[j].b}) < 0
}

func (h *pairs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
