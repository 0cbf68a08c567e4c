statechart:
  name: particles view
  description: |
    The view of examples/particles_view.py, after Figure 2 of Van Mierlo et al. Events come from
    the mouse and keys, and from the debugger's bus. A click carries the particle under it, if any.
  root state:
    name: view
    initial: showing
    states:
      - name: showing
        initial: nothing selected
        transitions:
          - event: moved
            action: view.draw(event.particles)
          - event: click
            guard: event.particle is not None and not view.is_selected(event.particle)
            action: view.select(event.particle)
          - event: right click
            guard: event.particle is not None
            action: view.highlight(event.particle)
          - event: reset key
            action: view.reset_debugger()
          - event: was reset
            target: showing
            action: view.clear()
        states:
          - name: nothing selected
            on entry: view.hint("Click a particle to select it.\nRight-click it to find its model.")
            transitions:
              - guard: view.has_selection()
                target: some selected
          - name: some selected
            on entry: view.hint("Click an orange particle, or press Delete, to delete it.")
            transitions:
              - event: click
                guard: view.is_selected(event.particle)
                action: view.delete([event.particle])
              - event: delete key
                action: view.delete(view.selection())
              - guard: not view.has_selection()
                target: nothing selected
