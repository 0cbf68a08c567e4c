statechart:
  name: window
  description: |
    The modes of the debugging window. Events are the user's commands, and the session's reports
    of its own mode, which start with `is`. A toolbar button is enabled exactly when an active
    state takes its command.
  root state:
    name: window
    initial: in use
    states:
      - name: in use
        initial: welcome
        transitions:
          - event: quit
            target: closed
        states:
          - name: welcome
            on entry: window.show_welcome()
            transitions:
              - event: open
                target: loading
                action: window.load(event.launch)
          - name: loading
            on entry: window.show_loading()
            transitions:
              - event: loaded
                target: debugging
                action: window.adopt(event.loaded)
              - event: not loaded
                guard: window.has_session()
                target: debugging
                action: window.resume()
              - event: not loaded
                guard: not window.has_session()
                target: welcome
          - name: debugging
            transitions:
              - event: open
                target: loading
                action: window.load(event.launch)
            parallel states:
              - name: mode
                initial: resetting
                states:
                  - name: known
                    initial: at rest
                    transitions:
                      - event: reset
                        target: resetting
                        action: driver.reset()
                      - event: is paused
                        target: paused
                      - event: is finished
                        target: finished
                      - event: is not set up
                        target: not set up
                    states:
                      - name: at rest
                        initial: paused
                        transitions:
                          - event: is flat out
                            target: flat out
                          - event: is real time
                            target: real time
                          - event: is small step
                            target: stepping
                          - event: is travelling
                            target: stepping
                        states:
                          - name: paused
                            transitions:
                              - event: run
                                target: flat out
                                action: driver.start()
                              - event: real time
                                target: real time
                                action: driver.start(window.scale)
                              - event: big step
                                target: stepping
                                action: driver.big_step()
                              - event: small step
                                guard: driver.has_small_steps()
                                target: stepping
                                action: driver.small_step()
                          - name: finished
                          - name: not set up
                      - name: running
                        initial: flat out
                        transitions:
                          - event: pause
                            target: pausing
                            action: driver.pause()
                        states:
                          - name: flat out
                            transitions:
                              - event: real time
                                target: real time
                                action: driver.change_pace(window.scale)
                          - name: real time
                            transitions:
                              - event: run
                                target: flat out
                                action: driver.change_pace(None)
                              - event: rescale
                                action: driver.change_pace(window.scale)
                          - name: stepping
                      - name: pausing
                  - name: resetting
                    transitions:
                      - event: was reset
                        target: known
                        action: window.report_mode()
              - name: target
                initial: answering
                states:
                  - name: answering
                    transitions:
                      - guard: driver.is_silent()
                        target: silent
                  - name: silent
                    transitions:
                      - event: halt
                        action: driver.halt()
                      - guard: not driver.is_silent()
                        target: answering
      - name: closed
        type: final
        on entry: window.close()
