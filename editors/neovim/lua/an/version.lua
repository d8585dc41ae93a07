return '0.3.0'
