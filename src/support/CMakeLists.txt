lockstep_component(support)
