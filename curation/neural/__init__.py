"""Neural models, converted once and run on CTranslate2."""
