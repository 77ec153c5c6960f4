package models

// Part names one of a layer's arrays.
type Part string

// The parts of a layer.
const (
	Weight Part = "weight"
	Bias   Part = "bias"
	Scale  Part = "scale"
	Left   Part = "u"
	Values Part = "sigma"
	Right  Part = "v"
)

// Block is one array of a model's parameters.
type Block struct {
	Network, Layer int
	Part           Part
	Shape          []int
	Trained        bool

	slot *[]float64
}

// Data returns the block's numbers, which are the model's own.
func (b Block) Data() []float64 { return *b.slot }

// slots lists every array that a layer could have.
func (m *Model) slots() (blocks []Block) {
	for i := range m.Networks {
		for j := range m.Networks[i].Layers {
			l := &m.Networks[i].Layers[j]
			rank := min(l.In, l.Out)
			add := func(part Part, slot *[]float64, shape ...int) {
				blocks = append(blocks, Block{i, j, part, shape, m.trains(i, j, part), slot})
			}
			add(Weight, &l.Weight, l.Out, l.In)
			add(Bias, &l.Bias, l.Out)
			add(Scale, &l.Scale, l.Out)
			add(Left, &l.U, l.Out, rank)
			add(Values, &l.Sigma, rank)
			add(Right, &l.V, l.In, rank)
		}
	}
	return blocks
}

func (m *Model) trains(network, layer int, part Part) bool {
	n := &m.Networks[network]
	last := layer == len(n.Layers)-1
	switch {
	case part == Left, part == Right, part == Scale && !n.TrainScales, n.Waves() && !last:
		return false
	case m.Train == Correction || n.Corrects:
		return m.Train == Correction && network >= len(m.Networks)-len(m.Perceptrons())
	case m.Train == Sigma:
		return part == Values
	case m.Train == Last:
		return last
	case part == Values:
		return m.Train == SVD
	}
	return m.Train == All || part == Bias || layer == 0 || last
}

// Blocks lists the model's arrays. Those that train make up θ in this order, and the unknowns follow.
func (m *Model) Blocks() (blocks []Block) {
	for _, b := range m.slots() {
		if b.Data() != nil {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Theta returns the parameters that train.
func (m *Model) Theta() (theta []float64) {
	for _, b := range m.Blocks() {
		if b.Trained {
			theta = append(theta, b.Data()...)
		}
	}
	for _, u := range m.Constants {
		theta = append(theta, u.Value/u.Scale)
	}
	return theta
}

// SetTheta is the inverse of Theta.
func (m *Model) SetTheta(theta []float64) {
	for _, b := range m.Blocks() {
		if b.Trained {
			theta = theta[copy(b.Data(), theta):]
		}
	}
	for i := range m.Constants {
		m.Constants[i].Value = theta[i] * m.Constants[i].Scale
	}
}

// Trainable counts the parameters that train.
func (m *Model) Trainable() int {
	if m.Patches != nil {
		return m.Parameters()
	}
	return len(m.Theta())
}

// Parameters counts the weights, biases, trainable scales and unknowns of the model unfactored. Of waves, only the
// amplitudes count.
func (m *Model) Parameters() int {
	count := len(m.Constants)
	if m.Patches != nil {
		count += m.Patches.Size()
	}
	for _, n := range m.Networks {
		for i, l := range n.Layers {
			if i > 0 || !n.Waves() {
				count += (l.In + 1) * l.Out
			}
		}
		if n.TrainScales {
			count += n.Layers[0].Out
		}
	}
	return count
}
