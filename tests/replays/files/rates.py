SEEN = []
TENTHS = [0.1] * 10
