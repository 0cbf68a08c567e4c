statechart:
  name: phases
  description: |
    Sequences the small steps of DSDEVS. A state is named after the phase that comes next.
    Running flat out calls the same phases in a loop, and stays in `between steps`.
    A step that fails part-way leaves some models changed and others not, so only a reset goes on.
    Going back is a reset too.
  root state:
    name: phases
    initial: sound
    transitions:
      - event: reset
        target: sound
    states:
      - name: broken
      - name: sound
        initial: between steps
        transitions:
          - event: fail
            target: broken
        states:
          - name: between steps
            transitions:
              - event: small step
                target: select
                action: perform('imminent')
          - name: select
            transitions:
              - event: nothing due
                target: between steps
              - event: small step
                target: output
                action: perform('select')
          - name: output
            transitions:
              - event: small step
                target: route
                action: perform('output')
          - name: route
            transitions:
              - event: small step
                target: classify
                action: perform('route')
          - name: classify
            transitions:
              - event: small step
                target: transition
                action: perform('classify')
          - name: transition
            transitions:
              - event: small step
                target: structure
                action: perform('transition')
          - name: structure
            transitions:
              - event: small step
                target: schedule
                action: perform('structure')
          - name: schedule
            transitions:
              - event: small step
                target: between steps
                action: perform('schedule')
