/* What is cut from an XML answer before expat sees it, whose time goes by the byte. Grid Engine
 * escapes every '<' in a value, so no user can forge a tag. */
#ifndef CLUSTERSTAT_SGE_SURPLUS_H
#define CLUSTERSTAT_SGE_SURPLUS_H

/* Of an element that starts with `start`: its `attribute` if that is given, as " name="; or else
 * all of it, if it is on one line and its text is `text`, which NULL leaves open. */
struct sge_surplus {
    const char *start, *attribute, *text;
};

/* `tag` is a '<'. Applies the first rule that fits, of a list that ends in an empty one or is NULL,
 * and gives where what is left now starts. An element that the text ends within stays. */
char *sge_cut_surplus(char *tag, const struct sge_surplus *rules);

#endif
