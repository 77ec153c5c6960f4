package adapt

// march extends the time once the part that has been reached is solved, and steps back if it went too far.
func (p Network) march(o Observation, m Memory) (Decision, Memory) {
	taken := o.Step - m.Since
	late := stuck(o, m) || taken >= strideSteps
	if !late && (taken%strideLook != 0 || o.Teacher || o.HeldOut > strideLoss) {
		return Decision{}, m
	}
	if o.Estimate == nil {
		return ask(EstimateError{}), m
	}
	m = m.estimated(o, o.Estimate)
	var d Decision
	c, failed := ExtendTime{From: o.Present}, m.Estimate > rejectTrial
	switch units := p.widening(o, m); {
	case m.Estimate < solvedReach && taken <= strideLook:
		m.Stride = min(strideGrowth*m.Stride, longestStride)
	case m.Estimate < solvedReach:
	case !late:
		return Decision{}, m
	case failed && m.Anchor.Model != nil && m.Stride > shortestStride:
		c.From, m.Reach, m.Stride = m.Anchor, m.AnchorReach, m.Stride/strideCut
		d = announce(nil, "that was too far")
	case failed && m.Anchor.Model == nil && m.Reach > shortestStride:
		m.Reach, m.Stride = m.Reach/startCut, m.Stride/startCut
		return announce(Restart{Spec: p.Default}, "starting again, on less of the time"), m.restarted(o)
	case failed && units == 0:
		return p.stop(o, m, "could not follow the solution through time")
	case units == 0:
	case o.Wider.Model == nil:
		return ask(FindWider{Units: units}), m
	default:
		c.From, d = o.Wider, announceWidening(nil, o, units)
	}
	m.Anchor, m.AnchorReach, m.Reach = c.From, m.Reach, m.Reach+m.Stride
	until := p.Time.Low + m.Reach*(p.Time.High-p.Time.Low)
	if m.Reach > 1-lastStrideSlack*m.Stride {
		m.Phase, m.Reach, m.Anchor, until = Refining, 0, Candidate{}, p.Time.High
	}
	return d.then(announce(c, "adapting to %s = %.4g", p.Time.Name, until)), m.restarted(o)
}
