lockstep_component(ptx standard lockstep_gpus)
