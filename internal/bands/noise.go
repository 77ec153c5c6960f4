package bands

import (
	"math"

	"github.com/gopinn/gopinn/models"
)

// AddNoise adds to some standard errors, by column and point, what the noise of a model's measurements causes in the
// values that evaluate finds. It adds nothing for a model that was fitted to none.
func AddNoise(errors [][]float64, m *models.Model, evaluate func(*models.Model) ([][]float64, error)) error {
	const share = 1e-3 // So small a change is linear, and yet far above rounding.
	var base [][]float64
	for k, deviated := range m.Deviated(share) {
		values, err := evaluate(deviated)
		if err != nil {
			return err
		}
		if k == 0 {
			base = values
		}
		for j, column := range values {
			for i, v := range column {
				errors[j][i] = math.Hypot(errors[j][i], (v-base[j][i])/share)
			}
		}
	}
	return nil
}
