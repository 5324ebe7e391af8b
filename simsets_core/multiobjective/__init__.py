"""Sets of actions from several outcomes, after Lizotte and Laber, JMLR 17 (2016)."""
